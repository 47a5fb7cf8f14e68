"""Only other kernels call this one: see the .pxd file."""
