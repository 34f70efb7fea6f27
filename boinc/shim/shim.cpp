#include "shim.h"

#include <cstdio>

void boinc_rs_get_init_data(boinc_rs_init_data* data) {
    APP_INIT_DATA all;
    boinc_get_init_data(all);
    std::snprintf(data->gpu_type, sizeof data->gpu_type, "%s", all.gpu_type);
    data->gpu_device_num = all.gpu_device_num;
    data->gpu_opencl_dev_index = all.gpu_opencl_dev_index;
    data->ncpus = all.ncpus;
    data->client_pid = all.client_pid;
}

int boinc_rs_temporary_exit(int seconds, const char* reason) {
    return boinc_temporary_exit(seconds, reason, false);
}
