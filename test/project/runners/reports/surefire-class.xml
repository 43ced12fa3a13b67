<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="calc.DbTest" time="0.133" tests="1" errors="1" skipped="0" failures="0">
  <testcase name="calc.DbTest" classname="calc.DbTest" time="0.126">
    <error message="no db" type="java.lang.IllegalStateException">java.lang.IllegalStateException: no db
	at calc.DbTest.up(DbTest.java:3)
</error>
  </testcase>
</testsuite>