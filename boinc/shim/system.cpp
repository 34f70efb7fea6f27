// The parts of the shim that differ from one operating system to another.

#include "shim.h"

#ifdef _WIN32

#include <windows.h>

int boinc_rs_process_is_gone(int pid) {
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, pid);
    // A client that runs as a service lives, but may not be opened.
    if (!process) return GetLastError() == ERROR_INVALID_PARAMETER;
    bool has_ended = WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
    CloseHandle(process);
    return has_ended;
}

// Rust writes past the C library, which alone knows that the log is open for appending.
void boinc_rs_append_stderr(void) {
    HANDLE log = CreateFileA("stderr.txt", FILE_APPEND_DATA, FILE_SHARE_READ | FILE_SHARE_WRITE,
                             NULL, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    if (log != INVALID_HANDLE_VALUE) SetStdHandle(STD_ERROR_HANDLE, log);
}

// _exit would unload each library first, and a card's driver can wait there for its threads.
void boinc_rs_exit_now(int status) {
    TerminateProcess(GetCurrentProcess(), status);
    ExitProcess(status);
}

#else

#include <cerrno>
#include <csignal>
#include <unistd.h>

int boinc_rs_process_is_gone(int pid) {
    return kill(pid, 0) == -1 && errno == ESRCH;
}

// The library has put the log in the place of descriptor 2, to which Rust writes too.
void boinc_rs_append_stderr(void) {}

void boinc_rs_exit_now(int status) {
    _exit(status);
}

#endif
