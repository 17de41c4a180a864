/* From illumos's getcpuid(3C). */
int getcpuid(void);
