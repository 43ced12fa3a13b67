import { pathMatcher } from '../../support/globs.js';

const SCRIPT = '{js,jsx,mjs,cjs,ts,tsx,mts,cts,coffee}';

/** Each ecosystem's usual test files, fixtures and snapshots. A name that ordinary source often has is left out. */
export const isTestPath = pathMatcher([
  '**/{test,tests,Tests,testsuite,unittests,e2e,cypress,integration_test,integration-tests}/*',
  '**/{__tests__,__test__,__mocks__,__fixtures__,__snapshots__,__image_snapshots__,tap-snapshots}/*',
  '**/{testdata,test-data,test_data,test-fixtures,test_fixtures}/*',
  '/{fixtures,snapshots,golden,goldens}/*',
  '*.{snap,ambr,golden}',
  // JavaScript
  `*.{test,spec,e2e,e2e-spec,cy,test-d}.${SCRIPT}`,
  `*_{test,spec}.${SCRIPT}`,
  `{test,tests}.${SCRIPT}`,
  `/test-*.${SCRIPT}`,
  `**/spec/**/*{Spec,-spec}.${SCRIPT}`,
  // Python
  '{test_*,*_test,*_tests,test,tests,conftest}.py',
  // Ruby, and others that copy RSpec or Cucumber
  '*_spec.{rb,cr,lua,sh}',
  '**/spec/**/*.rb',
  '**/spec/{fixtures,support,helpers}/*',
  '**/features/step_definitions/*',
  '**/features/**/*.feature',
  // The JVM's tests are found by folder, since ABTest.java is as likely to be source.
  '**/src/{androidTest,integrationTest,functionalTest,testFixtures,commonTest,jvmTest,jsTest}/*',
  // .NET, Swift, PHP
  '**/*.{Test,Tests,UnitTests,IntegrationTests,Specs}/*',
  '*Tests.{cs,fs,vb,swift}',
  '*.{Tests.ps1,phpt}',
  // Go, Rust, C and the rest
  '*_{test,tests,unittest}.{go,rs,c,cc,cpp,cxx,rb,exs,erl,dart,clj,cljs,lua,sh,zig}',
  'test_*.{c,cc,cpp,rb,sh}',
  '{tests.rs,*_SUITE.erl,*.bats,*.tftest.hcl}',
  '**/t/**/*.t',
]);
