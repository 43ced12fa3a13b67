<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="7" failures="1" errors="0" uuid="d5a67e5a-e2b4-45bb-860f-bb958a36ce55" timestamp="2026-12-26T11:00:43.005+00:00" time="0.253">
    <testsuite name="calc" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="deep::tests::inner" classname="calc" timestamp="2026-12-26T11:00:43.006+00:00" time="0.011">
        </testcase>
        <testcase name="tests::adds" classname="calc" timestamp="2026-12-26T11:00:43.006+00:00" time="0.018">
        </testcase>
        <testcase name="tests::panics" classname="calc" timestamp="2026-12-26T11:00:43.018+00:00" time="0.179">
        </testcase>
        <testcase name="tests::wrong" classname="calc" timestamp="2026-12-26T11:00:43.024+00:00" time="0.231">
            <failure message="thread &apos;tests::wrong&apos; (29720) panicked at src/lib.rs:19:56" type="test failure with exit code 101">thread &apos;tests::wrong&apos; (29720) panicked at src/lib.rs:19:56:
assertion `left == right` failed
  left: 2
 right: 3
stack backtrace:
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.</failure>
            <system-out>
running 1 test
test fake ... ok
test tests::wrong ... FAILED

failures:

failures:
    tests::wrong

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 4 filtered out; finished in 0.21s

</system-out>
            <system-err>
thread &apos;tests::wrong&apos; (29720) panicked at src/lib.rs:19:56:
assertion `left == right` failed
  left: 2
 right: 3
stack backtrace:
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
</system-err>
        </testcase>
    </testsuite>
    <testsuite name="calc::api" tests="1" disabled="0" errors="0" failures="0">
        <testcase name="outer" classname="calc::api" timestamp="2026-12-26T11:00:43.197+00:00" time="0.009">
        </testcase>
    </testsuite>
    <testsuite name="calc::exits" tests="2" disabled="0" errors="0" failures="0">
        <testcase name="a" classname="calc::exits" timestamp="2026-12-26T11:00:43.207+00:00" time="0.009">
        </testcase>
        <testcase name="b" classname="calc::exits" timestamp="2026-12-26T11:00:43.215+00:00" time="0.009">
        </testcase>
    </testsuite>
</testsuites>
