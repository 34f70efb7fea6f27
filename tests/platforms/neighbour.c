// Does to the program what other Windows programs do. A test tells it when by creating files.
//
//   neighbour hold FILE       opens FILE as a virus scanner does, from "held" until "release"
//   neighbour ctrl-c LINE     starts the command LINE, and at "press" sends it Ctrl-C
//   neighbour client LINE     starts LINE as a BOINC client does: with no window, and with the file
//                             boinc_mmap_file as its shared memory
//
// The last two write the exit status to "status", as it has too many bits for a shell.

#include <stdio.h>
#include <windows.h>

static void check(BOOL succeeded, const char *what) {
    if (succeeded) return;
    fprintf(stderr, "neighbour: cannot %s (error %lu)\n", what, GetLastError());
    exit(1);
}

static void await_file(const wchar_t *name) {
    while (GetFileAttributesW(name) == INVALID_FILE_ATTRIBUTES) Sleep(10);
}

static HANDLE open_file(const wchar_t *name, DWORD access, DWORD sharing, DWORD disposition) {
    HANDLE file = CreateFileW(name, access, sharing, NULL, disposition, 0, NULL);
    check(file != INVALID_HANDLE_VALUE, "open a file");
    return file;
}

static HANDLE start(wchar_t *line, DWORD flags) {
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    check(CreateProcessW(NULL, line, NULL, NULL, TRUE, flags, NULL, NULL, &startup, &process),
          "start the command");
    return process.hProcess;
}

static void write_status(HANDLE process) {
    DWORD status;
    WaitForSingleObject(process, INFINITE);
    check(GetExitCodeProcess(process, &status), "get the exit status");
    FILE *file = fopen("status", "wb");
    fprintf(file, "%lu\n", status);
    fclose(file);
}

static void hold(const wchar_t *name) {
    open_file(name, GENERIC_READ, FILE_SHARE_READ, OPEN_EXISTING);
    open_file(L"held", GENERIC_WRITE, FILE_SHARE_READ, CREATE_ALWAYS);
    await_file(L"release");
}

static void press_ctrl_c(wchar_t *line) {
    // A shell's background job ignores Ctrl-C, and a child would inherit that.
    SetConsoleCtrlHandler(NULL, FALSE);
    HANDLE process = start(line, CREATE_NO_WINDOW);
    await_file(L"press");
    FreeConsole();
    check(AttachConsole(GetProcessId(process)), "join the command's console");
    SetConsoleCtrlHandler(NULL, TRUE);
    check(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0), "send Ctrl-C");
    write_status(process);
}

static void act_as_client(wchar_t *line) {
    HANDLE file = open_file(L"boinc_mmap_file", GENERIC_READ | GENERIC_WRITE,
                            FILE_SHARE_READ | FILE_SHARE_WRITE, OPEN_EXISTING);
    check(CreateFileMappingA(file, NULL, PAGE_READWRITE, 0, 0, "shm_boinc_0") != NULL,
          "share memory");
    FILE *data = fopen("init_data.xml", "w");
    fprintf(data,
            "<app_init_data>\n<comm_obj_name>boinc_0</comm_obj_name>\n"
            "<client_pid>%lu</client_pid>\n<ncpus>1</ncpus>\n</app_init_data>\n",
            GetCurrentProcessId());
    fclose(data);
    write_status(start(line, CREATE_NO_WINDOW | IDLE_PRIORITY_CLASS));
}

int wmain(int count, wchar_t **words) {
    check(count == 3, "tell what to do");
    if (!wcscmp(words[1], L"hold")) {
        hold(words[2]);
    } else if (!wcscmp(words[1], L"ctrl-c")) {
        press_ctrl_c(words[2]);
    } else {
        act_as_client(words[2]);
    }
    return 0;
}
