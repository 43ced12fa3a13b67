<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="calc.SumTest" time="0.005" tests="6" errors="0" skipped="1" failures="3">
  <testcase name="adds" classname="calc.SumTest" time="0.001"/>
  <testcase name="flaky" classname="calc.SumTest" time="0">
    <flakyFailure type="java.lang.AssertionError">
      <stackTrace>java.lang.AssertionError
	at calc.SumTest.flaky(SumTest.java:6)
</stackTrace>
    </flakyFailure>
  </testcase>
  <testcase name="later" classname="calc.SumTest" time="0">
    <skipped/>
  </testcase>
  <testcase name="wrong" classname="calc.SumTest" time="0">
    <failure message="expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<1> but was:<2>
	at calc.SumTest.wrong(SumTest.java:5)
]]></failure>
    <rerunFailure message="expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError: expected:<1> but was:<2>
	at calc.SumTest.wrong(SumTest.java:5)
]]></stackTrace>
    </rerunFailure>
  </testcase>
</testsuite>