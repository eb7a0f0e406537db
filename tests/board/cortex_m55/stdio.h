/* There is no C library here. firmware.c has this. */
int puts(const char* line);
