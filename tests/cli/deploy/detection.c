// What BOINC's client looks for in libcuda.so beyond the stand-in driver, which this links.

int cuDeviceComputeCapability(int *major, int *minor, int device) {
    *major = 9;
    *minor = 0;
    return 0;
}

// Looked up, and never called.
void cuMemAlloc(void) {}
void cuMemFree(void) {}
