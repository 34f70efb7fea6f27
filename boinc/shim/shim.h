/* What bindgen reads: BOINC's C interface, and C entry points to the parts that are C++ only. */

#ifndef BOINC_RS_SHIM_H
#define BOINC_RS_SHIM_H

#include <boinc_api.h>
#include <error_numbers.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Part of APP_INIT_DATA. The account key is left out, so that no Rust code can log it. */
typedef struct boinc_rs_init_data {
    char gpu_type[64];
    int gpu_device_num;
    int gpu_opencl_dev_index;
    double ncpus;
    int client_pid;
} boinc_rs_init_data;

void boinc_rs_get_init_data(boinc_rs_init_data* data);

/* Returns only if the request could not be written. */
int boinc_rs_temporary_exit(int seconds, const char* reason);

/* The rest differs from one operating system to another. */

/* Whether no process has this id. */
int boinc_rs_process_is_gone(int pid);

/* Makes what Rust writes to stderr go to the end of the log that the library has opened. */
void boinc_rs_append_stderr(void);

/* Ends the process without running exit handlers. */
void boinc_rs_exit_now(int status) __attribute__((noreturn));

#ifdef __cplusplus
}
#endif

#endif
