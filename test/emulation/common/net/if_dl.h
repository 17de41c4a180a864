/* Link-layer addresses, as the manuals of OpenBSD and illumos both give them. */
#ifndef DECLARED_NET_IF_DL_H
#define DECLARED_NET_IF_DL_H

#define AF_LINK 18

struct sockaddr_dl {
  unsigned short sdl_family, sdl_index;
  unsigned char sdl_type, sdl_nlen, sdl_alen, sdl_slen;
  char sdl_data[24];
};

#endif
