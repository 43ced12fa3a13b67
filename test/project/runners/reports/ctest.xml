<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="4"
	failures="1"
	disabled="1"
	skipped="1"
	hostname=""
	time="0"
	timestamp="2026-12-26T10:59:50"
	>
	<testcase name="ok" classname="ok" time="0.00257375" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="wrong" classname="wrong" time="0.00167286" status="fail">
		<failure message=""/>
		<system-out>got 1, want 2
</system-out>
	</testcase>
	<testcase name="absent" classname="absent" time="0" status="notrun">
		<skipped message="Unable to find executable"/>
		<system-out>Unable to find executable: ./nothing</system-out>
	</testcase>
	<testcase name="off" classname="off" time="0" status="disabled">
		<system-out>Disabled</system-out>
	</testcase>
</testsuite>
