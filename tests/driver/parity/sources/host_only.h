int side_host();
#ifdef SEEN
int side_host_with_option();
#endif
