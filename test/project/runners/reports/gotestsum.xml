<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="7" failures="6" errors="0" time="0.462178">
	<testsuite tests="0" failures="0" time="0.000000" name="" timestamp="2026-12-26T11:00:39Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
	</testsuite>
	<testsuite tests="5" failures="2" time="0.004000" name="example.com/m/a" timestamp="2026-12-26T11:00:39Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/m/a" name="TestTable/two_words" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTable/two_words&#xA;    a_test.go:9: got 1, want 2&#xA;--- FAIL: TestTable/two_words (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/a" name="TestTable" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTable&#xA;--- FAIL: TestTable (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/a" name="TestSkip" time="0.000000">
			<skipped message="=== RUN   TestSkip&#xA;    a_test.go:6: later&#xA;--- SKIP: TestSkip (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.com/m/a" name="TestOk" time="0.000000"></testcase>
		<testcase classname="example.com/m/a" name="TestTable/one" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="example.com/m/b" timestamp="2026-12-26T11:00:39Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;example.com/m/b [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="1" failures="1" time="0.007000" name="example.com/m/c" timestamp="2026-12-26T11:00:39Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/m/c" name="TestPanics" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestPanics&#xA;--- FAIL: TestPanics (0.00s)&#xA;panic: boom [recovered, repanicked]&#xA;&#xA;goroutine 3 [running]:&#xA;testing.tRunner.func1.2({0x550fc0, 0x594580})&#xA;&#x9;/usr/lib/go/src/testing/testing.go:1974 +0x232&#xA;testing.tRunner.func1()&#xA;&#x9;/usr/lib/go/src/testing/testing.go:1977 +0x349&#xA;panic({0x550fc0?, 0x594580?})&#xA;&#x9;/usr/lib/go/src/runtime/panic.go:860 +0x13a&#xA;example.com/m/c.TestPanics(0x258171ccc248?)&#xA;&#x9;/room/c/c_test.go:5 +0x25&#xA;testing.tRunner(0x258171ccc248, 0x592e30)&#xA;&#x9;/usr/lib/go/src/testing/testing.go:2036 +0xea&#xA;created by testing.(*T).Run in goroutine 1&#xA;&#x9;/usr/lib/go/src/testing/testing.go:2101 +0x4c5&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="example.com/m/d" timestamp="2026-12-26T11:00:39Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
	</testsuite>
	<testsuite tests="1" failures="1" time="0.004000" name="example.com/m/e" timestamp="2026-12-26T11:00:39Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/m/e" name="TestExits" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestExits&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.003000" name="example.com/m/f" timestamp="2026-12-26T11:00:39Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">2026/12/26 11:00:40 no database&#xA;FAIL&#x9;example.com/m/f&#x9;0.003s&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>