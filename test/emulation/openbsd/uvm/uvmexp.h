/* Statistics of memory, from OpenBSD's uvm_init(9). */
#ifndef DECLARED_UVM_UVMEXP_H
#define DECLARED_UVM_UVMEXP_H

#define VM_UVMEXP 4

struct uvmexp {
  int pagesize, pagemask, pageshift, npages, free;
};

#endif
