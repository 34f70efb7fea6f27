# shellcheck shell=bash
# The tests of what only Windows does, for tests/platforms/run.

: "${program:?}" "${neighbour:?}" "${long:?}" "${SAVING_OFTEN:?}"

# The program, as the first word of a command line of Windows.
windows_program="\"Z:${program[1]//\//\\}\""

has_worked_two_seconds() {
    (($(ticks) > 200))
}

test_ctrl_c_saves_a_checkpoint() {
    cp "$long/native.dat" .
    "${neighbour[@]}" ctrl-c "$windows_program run --backend reference --threads 1 --out-dir results native.dat" &
    await has_worked_two_seconds
    [[ ! -e results/native.checkpoint ]]
    touch press
    wait $!
    [[ $(<status) == $((0xC000013A)) ]]
    resume native "${program[@]}"
}

# Whether a new checkpoint has stayed a draft for two seconds.
draft_is_waiting() {
    [[ $(find results -name '*.tmp' ! -newermt '2 seconds ago' -exec grep -l '^getdecics-checkpoint' {} +) ]]
}

test_a_file_that_a_scanner_holds_is_waited_for() {
    stop_at_a_checkpoint KILL getdecics "${program[@]}"
    rm -r results/.getdecics-running
    "${neighbour[@]}" hold results/getdecics.checkpoint &
    await test -e held
    "${program[@]}" run "${SAVING_OFTEN[@]}" --out-dir results getdecics.dat 2>log &
    await draft_is_waiting
    touch release
    wait $!
    if grep -E 'warning|error' log; then return 1; fi
    same_result results/getdecics.out "$long/getdecics.out"
}
