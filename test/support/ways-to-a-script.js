// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are a shell's variables.
const npm = (scripts, rest) => ({ 'package.json': { scripts, ...rest } });
const outer = (text) => ['sh all.sh', { 'all.sh': text }];

/** Commands that run `ci/run.sh`, each with the other files that it needs. */
export const WAYS = [
  ...[
    ...[
      'sh ci/run.sh',
      'bash -e ci/run.sh',
      'bash -euo pipefail ci/run.sh',
      '/bin/sh -x -- ./ci/run.sh',
      './ci/run.sh',
    ],
    ...['. ci/run.sh', 'source ./ci/run.sh', 'exec ci/run.sh', 'env -u A B=1 ci/run.sh', '/usr/bin/env bash ci/run.sh'],
    ...['timeout -s KILL 60 sh ci/run.sh', 'time nice -n 5 ci/run.sh', 'xvfb-run -a ci/run.sh', 'uv run ci/run.sh'],
    ...["sh -c 'sh ci/run.sh'", 'bash -lc "cd ci && ./run.sh"', 'sh -c \'sh "$1"\' _ ci/run.sh', 'eval "sh ci/run.sh"'],
    ...['cd ci && sh run.sh', '(cd ci; sh run.sh) > log 2>&1', 'sh "$PWD/ci/run.sh"', 'sh "$WORKSPACE"/ci/run.sh'],
    ...['sh ci/run.sh && echo done', 'sh ci/run.sh || true', 'sh ci/run.sh | tee log', 'sh ci/run.sh & wait'],
    ...['S=ci/run.sh; sh $S', 'export D=ci && sh "${D}/run.sh"', 'sh ${S:-ci/run.sh}', 'PATH="$PWD/ci:$PATH" run.sh'],
    ...['out=$(sh ci/run.sh)', 'echo "`sh ci/run.sh`"', 'if true; then sh ci/run.sh; fi', '! { sh ci/run.sh; }'],
    ...['for s in ci/*.sh; do sh "$s"; done', 'sh ci/ru*.sh', 'flock lock sh ci/run.sh', "trap 'sh ci/run.sh' EXIT"],
    ...[
      'npx cross-env A=1 sh ci/run.sh',
      'timeout $LIMIT ci/run.sh',
      "yarn exec 'sh ci/run.sh'",
      'concurrently "sh ci/run.sh" "sleep 1"',
    ],
  ].map((command) => [command]),
  outer('"$(dirname "$0")/ci/run.sh"\necho done'),
  outer('here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)\nbash "$here/ci/run.sh"'),
  outer('go() { sh -c "$*"; }\ngo sh $PWD/ci/run.sh'),
  outer('cd "${0%/*}/ci"\nexec sh run.sh'),
  outer('go() {\n  local name=$1\n  shift\n  "$@" "ci/$name.sh"\n}\ngo run sh'),
  outer('case $1 in\n  a) cmd=(bash -e); cmd+=(ci/run.sh); "${cmd[@]}" ;;\nesac'),
  ['./all', { all: '#!/usr/bin/env bash\n. ci/lib.sh\ncheck', 'ci/lib.sh': 'check() { sh ci/run.sh; }' }],
  ['npm test', npm({ pretest: 'bash -e ci/run.sh', test: 'true' })],
  ['npm run ci', npm({ ci: 'true', postci: 'npm-run-all a:*', 'a:b': 'sh ci/run.sh' })],
  ['yarn go ci/run.sh', npm({ go: 'sh' })],
  ['pnpm -w run go', npm({ go: 'ci/run.sh' })],
  ['npm --prefix=web test', { 'web/package.json': { scripts: { test: 'sh ../ci/run.sh' } } }],
  ['turbo run go', { ...npm({}, { workspaces: ['p/*'] }), 'p/a/package.json': { scripts: { go: '../../ci/run.sh' } } }],
  ['composer test', { 'composer.json': { scripts: { test: ['@go'], go: 'sh ci/run.sh' } } }],
  ['make check', { Makefile: 'check:\n\tsh ci/run.sh\n' }],
  ['make -j 2', { GNUmakefile: '.PHONY: all\nall: check\ncheck:\n\t@-$(SHELL) $(CURDIR)/ci/run.sh\n' }],
  ['make -C ci', { 'ci/Makefile': 'all: run.sh\n\t./$<\n' }],
  ['make -f ci/a.mk S=run', { 'ci/a.mk': 'include ci/b.mk\n', 'ci/b.mk': 'S = other\nall:\n\tsh ci/$(S).sh\n' }],
  ['make', { Makefile: '.DEFAULT_GOAL := b\na:\nb:\n\t$(MAKE) -C ci do-run\n', 'ci/Makefile': 'do-%:\n\tsh $*.sh\n' }],
  ['just', { justfile: 'dir := "ci"\n\n[private]\nall: check\n\n@check:\n  sh {{ dir }}/run.sh\n' }],
  ['just t run', { justfile: "alias t := go\ngo name='x' *rest:\n  #!/bin/sh\n  cd ci\n  sh {{name}}.sh\n" }],
];
