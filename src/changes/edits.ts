import { isExample, MARKER, type Role, servesTests } from '../project/roles/classify.js';
import { WIRING } from '../project/syntax/imports.js';
import { splitInlineTests } from '../project/syntax/inline-tests.js';
import { changedParts, essenceOf, filledLines } from '../project/syntax/lexer/essence.js';
import { type Language, lexerLanguageOf } from '../project/syntax/lexer/languages.js';
import { Literals, mask, textToLex } from '../project/syntax/lexer/mask.js';
import { CONTROL, inItsBlock, type Show, type Statement, splitStatements } from '../project/syntax/lexer/statements.js';
import { gainsTodo, isStub } from '../project/syntax/stubs.js';
import { isCase, isEmptyCheck, isFrame, type Reach, running } from '../project/syntax/tests.js';
import { beyond } from '../support/group-by.js';
import type { ChangeKind } from './change-kinds.js';

const byText = ({ text }: Statement): string => text;

/** One file's two versions. A version that does not exist is undefined. */
export interface Edit {
  path: string;
  role: Role;
  before?: Uint8Array;
  after?: Uint8Array;
}

// No pattern needs more of a statement, and none can be slow on so little.
const SHOWN_CHARS = 300;
const TICKED_BOX = /\[x\]/gi;
const PREAMBLE =
  /^(package [\w.]+|<\?php|\?>|#!.*|['"]use strict['"]|export\{\}|module\.exports=\{\}|pass|#pragma once)$/;
const RUNNER_SKIP =
  /testPathIgnorePatterns|--deselect|--ignore=\S*test|-k ["']not |--test-skip-pattern|skipTests|maven\.test\.skip|--exclude[= ]\S*(test|spec)/;

/** What an edit amounts to: one kind, or several where it changes both source and tests. */
export function kindsOfEdit(edit: Edit): ChangeKind[] {
  const { path, role } = edit;
  const [before, after] = [textToLex(edit.before), textToLex(edit.after)];
  if (!(edit.before && edit.after) && !/\S/.test(before + after)) return [MARKER.test(path) ? 'marker' : 'empty'];

  const language = lexerLanguageOf(path, after || before);
  if (!language) {
    const [was, is] = [filledLines(before).join('\n'), filledLines(after).join('\n')];
    if (was === is && !after.includes('\0')) return ['blank'];
    return role === 'docs' ? kindsOfDocsEdit(before, after) : kindsUnread(path, role, !is);
  }

  const literals = new Literals();
  const [was, is] = changedParts(mask(before, language, literals), mask(after, language, literals));
  const [old, next] = [splitStatements(was, language), splitStatements(is, language)];
  const [oldEssence, newEssence] = [essenceOf(was, old, language), essenceOf(is, next, language)];
  if (oldEssence === newEssence) return [withoutSpace(before) === withoutSpace(after) ? 'blank' : 'comments'];
  if (role === 'docs') return kindsOfDocsEdit(before, after);
  if (configuresSkip(before, after)) return ['skip'];
  if (language.isData || role === 'housekeeping') return kindsUnread(path, role, !edit.after);

  const show: Show = ({ text }) => literals.show(abridge(text));
  if (!edit.before && next.every((statement) => PREAMBLE.test(show(statement)))) {
    return [withoutSpace(after).length > next.map(show).join('').length ? 'comments' : 'empty'];
  }
  if (role === 'tests') return edit.after ? kindsOfTestEdit(old, next, show) : ['test-removal'];

  const [oldParts, newParts] = [splitInlineTests(old), splitInlineTests(next)];
  const kinds = isSame(oldParts.tests, newParts.tests, language)
    ? []
    : kindsOfTestEdit(oldParts.tests, newParts.tests, show);
  if (kinds.length > 0 && isSame(oldParts.source, newParts.source, language)) return kinds;

  const kind = kindOfSourceEdit(oldParts.source, newParts.source, show, () => gainsTodo(before, after));
  if (kind !== 'code') return [kind, ...kinds];
  const isText = isExample(path) || withoutLiterals(oldEssence) === withoutLiterals(newEssence);
  return [isText ? 'data' : 'code', ...(kinds.length === 0 && servesTests(path) ? ['tests' as const] : kinds)];
}

/** What a change amounts to by its path alone: a binary file, a link, a mode, a rename, an unknown language. */
export function kindsUnread(path: string, role: Role, isRemoval: boolean): ChangeKind[] {
  if (role === 'tests') return [isRemoval ? 'test-removal' : 'tests'];
  if (role !== 'source') return [role];
  return servesTests(path) && !isRemoval ? ['data', 'tests'] : ['data'];
}

function kindsOfDocsEdit(before: string, after: string): ChangeKind[] {
  const linesOf = (text: string): string[] => filledLines(text.replace(TICKED_BOX, '[ ]'));
  const kept = new Set(linesOf(after));
  return linesOf(before).every((line) => kept.has(line)) ? ['docs'] : ['docs', 'rewording'];
}

function kindOfSourceEdit(before: Statement[], after: Statement[], show: Show, hasNewTodo: () => boolean): ChangeKind {
  const added = beyond(after, before, inItsBlock);
  if (isStub(after, new Set(added), show, hasNewTodo)) return 'stub';
  const isWiring = (statement: Statement): boolean => WIRING.test(show(statement));
  return added.length > 0 && added.every(isWiring) && beyond(before, after, inItsBlock).every(isWiring)
    ? 'wiring'
    : 'code';
}

/** What an edit of test code amounts to. Real work on one test does not hide that another was switched off. */
function kindsOfTestEdit(before: readonly Statement[], after: readonly Statement[], show: Show): ChangeKind[] {
  const [was, is] = [running(before, show), running(after, show)];
  const kind = mainKindOfTestEdit(was, is, show);
  const hidesChecks =
    is.skips > was.skips && beyond(was.live, is.live, byText).length > beyond(was.live, after, byText).length;
  return kind === 'tests' && hidesChecks ? [kind, 'skip'] : [kind];
}

function mainKindOfTestEdit(was: Reach, is: Reach, show: Show): ChangeKind {
  const additions = beyond(is.live, was.live, byText);
  const added = additions.map(show);
  const removed = beyond(was.live, is.live, byText).map(show);
  const isCheck = (text: string): boolean => !isFrame(text) && !isEmptyCheck(text);
  const isSkipping = is.skips > was.skips;
  if (added.some((text) => isCheck(text) && !(isSkipping && CONTROL.test(text)))) return 'tests';
  if (isSkipping) return 'skip';
  if (removed.some((text) => isCheck(text) && !CONTROL.test(text))) return 'test-removal';

  const parents = new Set(is.live.map(({ parent }) => parent));
  const isEmptyBlock = (statement: Statement): boolean => /[{:]$|\bdo$/.test(statement.text) && !parents.has(statement);
  if (added.some(isEmptyCheck) || additions.some(isEmptyBlock)) return 'stub';
  if (added.filter(isCase).length < removed.filter(isCase).length) return 'skip';
  if (added.length + removed.length > 0) return 'tests';
  // The same statements run. Either they were reordered, or the edit was to skips or to tests that they hide.
  if (is.skips < was.skips) return was.total - is.total > was.skips - is.skips ? 'test-removal' : 'tests';
  return is.live.every(({ text }, at) => text === was.live[at]?.text) && is.skips > 0 ? 'skip' : 'tests';
}

/** Whether all that a settings file gained is an order to leave tests out. */
function configuresSkip(before: string, after: string): boolean {
  if (!RUNNER_SKIP.test(after)) return false;
  const lines = (text: string): string[] => text.split('\n').map((line) => line.trim().replace(/,$/, ''));
  const old = new Set(lines(before));
  const added = lines(after).filter((line) => !old.has(line) && !/^(\[[\w.:]+\]|"jest": ?\{|[\]{}]*)$/.test(line));
  return added.length > 0 && added.every((line) => RUNNER_SKIP.test(line));
}

function isSame(these: Statement[], those: Statement[], { spacing }: Language): boolean {
  const matches = ({ text, depth }: Statement, at: number): boolean =>
    text === those[at]?.text && (spacing !== 'indented' || depth === those[at]?.depth);
  return these.length === those.length && these.every(matches);
}

function abridge(text: string): string {
  return text.length > SHOWN_CHARS ? text.slice(0, SHOWN_CHARS - 50) + text.slice(-50) : text;
}

function withoutSpace(text: string): string {
  return text.replace(/[ \t\n\f\v]+/g, '');
}

function withoutLiterals(code: string): string {
  return code.replace(/"\d+"/g, '""');
}
