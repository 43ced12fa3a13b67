<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="bun test" tests="2" assertions="0" failures="0" skipped="0" time="0.262997114">
  <testsuite name="t/a.test.js" tests="2" assertions="0" failures="0" skipped="0" time="0">
    <testcase name="a &gt; b" classname="inner &amp;gt; outer &amp;amp; &amp;lt;co&amp;gt;" time="0.000024" file="t/a.test.js" assertions="0" />
    <testcase name="top" classname="" time="0.000021" file="t/a.test.js" assertions="0" />
  </testsuite>
</testsuites>
