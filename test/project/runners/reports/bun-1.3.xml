<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="bun test" tests="2" assertions="0" failures="0" skipped="0" time="0.326453266">
  <testsuite name="t/a.test.js" file="t/a.test.js" tests="2" assertions="0" failures="0" skipped="0" time="0">
    <testsuite name="outer &amp; &lt;co&gt;" file="t/a.test.js" line="2" tests="1" assertions="0" failures="0" skipped="0" time="0">
      <testsuite name="inner" file="t/a.test.js" line="2" tests="1" assertions="0" failures="0" skipped="0" time="0">
        <testcase name="a &gt; b" classname="inner &amp;gt; outer &amp;amp; &amp;lt;co&amp;gt;" time="0.000041" file="t/a.test.js" line="2" assertions="0" />
      </testsuite>
    </testsuite>
    <testcase name="top" classname="" time="0.00002" file="t/a.test.js" line="2" assertions="0" />
  </testsuite>
</testsuites>
