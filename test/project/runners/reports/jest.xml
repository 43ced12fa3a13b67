<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="5" failures="1" errors="1" time="1.196">
  <testsuite name="sum" errors="0" failures="1" skipped="1" timestamp="2026-12-26T11:00:51" time="0.791" tests="4">
    <testcase classname="sum adds" name="sum adds" time="0.001" file="j/a.test.js">
    </testcase>
    <testcase classname="sum is quick" name="sum is quick" time="0" file="j/a.test.js">
    </testcase>
    <testcase classname="sum wrong" name="sum wrong" time="0.004" file="j/a.test.js">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 2
Received: 1
    at Object.toBe (/room/j/a.test.js:1:101)
    at Promise.then.completed (/room/node_modules/jest-circus/build/utils.js:298:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/room/node_modules/jest-circus/build/utils.js:231:10)
    at _callCircusTest (/room/node_modules/jest-circus/build/run.js:316:40)
    at _runTest (/room/node_modules/jest-circus/build/run.js:252:3)
    at _runTestsForDescribeBlock (/room/node_modules/jest-circus/build/run.js:126:9)
    at _runTestsForDescribeBlock (/room/node_modules/jest-circus/build/run.js:121:9)
    at run (/room/node_modules/jest-circus/build/run.js:71:3)
    at runAndTransformResultsToJestFormat (/room/node_modules/jest-circus/build/legacy-code-todo-rewrite/jestAdapterInit.js:122:21)
    at jestAdapter (/room/node_modules/jest-circus/build/legacy-code-todo-rewrite/jestAdapter.js:79:19)
    at runTestInternal (/room/node_modules/jest-runner/build/runTest.js:367:16)
    at runTest (/room/node_modules/jest-runner/build/runTest.js:444:34)</failure>
    </testcase>
    <testcase classname="sum later" name="sum later" time="0" file="j/a.test.js">
      <skipped/>
    </testcase>
    <testcase classname="sum some day" name="sum some day" time="0" file="j/a.test.js">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-26T11:00:52" time="0.183" tests="1">
    <testcase classname=" x" name=" x" time="0.023" file="j/c.test.js">
    </testcase>
    <testcase classname=" Test execution failure: could be caused by test hooks like &apos;afterAll&apos;." name=" Test execution failure: could be caused by test hooks like &apos;afterAll&apos;." time="0" file="j/c.test.js">
      <failure>{&quot;message&quot;:&quot;&quot;,&quot;stack&quot;:&quot;Error: no db\n    at Object.&lt;anonymous&gt; (/room/j/c.test.js:1:24)\n    at Promise.then.completed (/room/node_modules/jest-circus/build/utils.js:298:28)\n    at new Promise (&lt;anonymous&gt;)\n    at callAsyncCircusFn (/room/node_modules/jest-circus/build/utils.js:231:10)\n    at _callCircusHook (/room/node_modules/jest-circus/build/run.js:281:40)\n    at _runTestsForDescribeBlock (/room/node_modules/jest-circus/build/run.js:154:7)\n    at run (/room/node_modules/jest-circus/build/run.js:71:3)\n    at runAndTransformResultsToJestFormat (/room/node_modules/jest-circus/build/legacy-code-todo-rewrite/jestAdapterInit.js:122:21)\n    at jestAdapter (/room/node_modules/jest-circus/build/legacy-code-todo-rewrite/jestAdapter.js:79:19)\n    at runTestInternal (/room/node_modules/jest-runner/build/runTest.js:367:16)\n    at runTest (/room/node_modules/jest-runner/build/runTest.js:444:34)&quot;}</failure>
    </testcase>
  </testsuite>
  <testsuite name="j/b.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="j/b.test.js" time="0" file="j/b.test.js">
      <error>  ● Test suite failed to run

    Cannot find module &apos;./missing&apos; from &apos;j/b.test.js&apos;

    &gt; 1 | require(&apos;./missing&apos;)
        |                     ^
      2 |

      at Resolver._throwModNotFoundError (../../../../room/node_modules/jest-resolve/build/resolver.js:427:11)
      at Object.&lt;anonymous&gt; (j/b.test.js:1:21)
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="j/b.test.js" time="0" file="j/b.test.js">
      <failure>{&quot;code&quot;:&quot;MODULE_NOT_FOUND&quot;,&quot;hint&quot;:&quot;&quot;,&quot;requireStack&quot;:[&quot;/room/j/b.test.js&quot;],&quot;siblingWithSimilarExtensionFound&quot;:false,&quot;moduleName&quot;:&quot;./missing&quot;,&quot;_originalMessage&quot;:&quot;Cannot find module &apos;./missing&apos; from &apos;j/b.test.js&apos;&quot;}</failure>
    </testcase>
  </testsuite>
</testsuites>