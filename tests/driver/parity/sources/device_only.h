#if __CUDA_ARCH__ == 800
int side_sm_80();
#elif __CUDA_ARCH__ == 900
int side_sm_90();
#elif defined(__gfx90a__)
int side_gfx90a();
#elif defined(__gfx1100__)
int side_gfx1100();
#endif
#ifdef SEEN
int side_device_with_option();
#endif
