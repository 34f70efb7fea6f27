# shellcheck shell=bash
# The tests of the worker, for tests/platforms/run. They play the BOINC client, and talk to the real
# library in the worker through its shared memory.

: "${program:?}" "${long:?}" "${root:?}" "${platform:?}" "${vector_path:?}"

# The shared memory is eight channels: a byte that is set while a message waits, then its text.
CHANNEL_SIZE=1024 APP_STATUS=5

# Lays out a data directory with a task for the unit $1, and enters its slot.
enter_slot() {
    mkdir -p projects/test slots/0
    cp "$1" projects/test/unit
    cd slots/0 || return
    echo '<soft_link>../../projects/test/unit</soft_link>' >in
    echo '<soft_link>../../projects/test/result</soft_link>' >out
    result=../../projects/test/result
}

# Starts a client, which starts the worker with the flags $@ and writes its exit status to `status`.
start_client() {
    rm -f status
    head -c $((8 * CHANNEL_SIZE)) /dev/zero >boinc_mmap_file
    if [[ $platform == windows_* ]]; then
        "${neighbour[@]:?}" client "${windows_program:?} $*" &
    else
        (
            printf '<app_init_data>\n<shm_key>-1</shm_key>\n<client_pid>%s</client_pid>\n<ncpus>1</ncpus>\n</app_init_data>\n' \
                $BASHPID >init_data.xml
            status=0
            "${program[@]}" "$@" 2>>stderr.txt || status=$?
            echo $status >status
        ) &
    fi
    client=$!
}

send() {
    printf '<%s/>\0' "$1" | dd of=boinc_mmap_file bs=1 seek=1 conv=notrunc status=none
    printf '\1' | dd of=boinc_mmap_file conv=notrunc status=none
}

has_reported() {
    dd if=boinc_mmap_file bs=$CHANNEL_SIZE skip=$APP_STATUS count=1 status=none | grep -qa current_cpu_time
}

idles_for_a_second() {
    local before
    before=$(ticks)
    sleep 1
    ((before > 0 && $(ticks) - before <= 10))
}

# Waits for the worker's end, which must have the exit status $1.
ends_with() {
    wait "$client"
    [[ $(<status) == "$1" ]] || fail "exit status $(<status): $(<stderr.txt)"
}

# Runs the worker to its end, which must give the long unit $1's result from a checkpoint.
finish_task() {
    start_client --backend cpu
    ends_with 0
    [[ -e boinc_finish_called ]]
    says stderr.txt "back end: cpu \($vector_path\)"
    says stderr.txt 'resuming after'
    same_result "$result" "$long/$1.out"
}

test_the_worker_reports_suspends_quits_and_resumes() {
    enter_slot "$long/native.dat"
    start_client --backend reference --checkpoint-interval 0.1
    await has_reported
    await test -e checkpoint
    send suspend
    await idles_for_a_second
    send quit
    ends_with 0
    [[ ! -e boinc_finish_called && ! -e $result ]]
    finish_task native
    says stderr.txt 'back end: reference'
}

test_the_worker_leaves_when_its_client_dies() {
    enter_slot "$long/getdecics.dat"
    start_client --backend reference --checkpoint-interval 0.1
    await test -e checkpoint
    kill -KILL "$client"
    await grep -q 'stopped after' stderr.txt
    finish_task getdecics
}

test_the_worker_obeys_an_abort() {
    enter_slot "$long/native.dat"
    start_client --backend reference
    await has_reported
    send abort
    ends_with 194
    [[ ! -e $result ]]
}

if [[ $platform != aarch64-* ]]; then
    test_the_worker_runs_on_opencl_with_no_client() {
        enter_slot "$root/test_wus/real.dat"
        "${program[@]}" --backend opencl
        says stderr.txt 'back end: opencl'
        same_result "$result" "$root/test_wus/real.out"
    }
fi
