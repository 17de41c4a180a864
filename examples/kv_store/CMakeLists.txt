xuv_add_example(kv_store client.c main.c record.c replica.c simulate.c)
