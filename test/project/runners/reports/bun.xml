<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="bun test" tests="5" assertions="1" failures="2" skipped="2" time="0.016909411">
  <testsuite name="b/b.test.js" file="b/b.test.js" tests="1" assertions="0" failures="1" skipped="0" time="0.011629468" timestamp="2026-12-26T11:00:52.906Z">
    <testcase name="(unhandled error)" classname="" time="0" file="b/b.test.js" assertions="0">
      <failure type="ResolveMessage" message="Cannot find module &apos;./missing&apos; from &apos;/room/b/b.test.js&apos;">error: Cannot find module &apos;./missing&apos; from &apos;/room/b/b.test.js&apos;&#10;</failure>
    </testcase>
  </testsuite>
  <testsuite name="b/a.test.js" file="b/a.test.js" tests="4" assertions="1" failures="1" skipped="2" time="0.001002366" timestamp="2026-12-26T11:00:52.918Z">
    <testsuite name="sum" file="b/a.test.js" line="2" tests="4" assertions="1" failures="1" skipped="2" time="0" timestamp="2026-12-26T11:00:52.918Z">
      <testcase name="adds" classname="sum" time="0.000013" file="b/a.test.js" line="2" assertions="0" />
      <testcase name="wrong" classname="sum" time="0.000069" file="b/a.test.js" line="2" assertions="1">
        <failure type="AssertionError" message="expect(received).toBe(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;">AssertionError: expect(received).toBe(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;&#10;</failure>
      </testcase>
      <testcase name="later" classname="sum" time="0" file="b/a.test.js" line="2" assertions="0">
        <skipped />
      </testcase>
      <testcase name="some day" classname="sum" time="0" file="b/a.test.js" line="2" assertions="0">
        <skipped message="TODO" />
      </testcase>
    </testsuite>
  </testsuite>
</testsuites>
