import { type Change, isNew } from '../../../project/syntax/code/change.js';
import type { Code } from '../../../project/syntax/code/code.js';
import { isTrivial, literalValue } from '../../../project/syntax/code/literals.js';
import { qualifiedName } from '../../../project/syntax/code/parts.js';
import { groupBy } from '../../../support/group-by.js';
import { ownComparisons } from './own-values.js';
import { branchRows, type Row } from './rows.js';
import { tableRows } from './tables.js';

/** A cheat answers a few tests. A longer switch or table is a real one. */
const MAX_ROWS = 60;
const CATCHES_ALL = /^(default\b|case _\s*:|_\s*=>)/;

/** The new rows of each switch, chain of branches and table that had no real row at the base. */
export function newGroups(change: Change): Row[][] {
  const rowsOf = (files: Change['after']): Row[] => files.flatMap((file) => [...branchRows(file), ...tableRows(file)]);
  // A row is old where it stood in the same place, or was moved with its answer.
  const keysOf = (row: Row): string[] => {
    const condition = row.when.map(({ literals, by }) => [by, literals.map(literalValue)]);
    return [placeOf(row), row.answer?.map(literalValue)].map((rest) => JSON.stringify([condition, rest]));
  };
  const old = new Set(rowsOf(change.before).flatMap(keysOf));
  const isOld = (row: Row): boolean => keysOf(row).some((key) => old.has(key));
  const isReal = (rows: Row[]): boolean =>
    rows.length > MAX_ROWS || rows.some((row) => isOld(row) && isNoEdgeCase(row)) || hasOtherOldRows(rows, change);
  return [...groupBy(rowsOf(change.after), placeOf).values()]
    .filter((rows) => !isReal(rows))
    .map((rows) => rows.filter((row) => !isOld(row)))
    .filter((rows) => rows.some((row) => ownComparisons(row, change).length > 0));
}

function placeOf({ fn, group }: Row): string {
  return /^table ./.test(group) ? group : `${fn.file.path} ${qualifiedName(fn)} ${group}`;
}

function isNoEdgeCase({ when, answer }: Row): boolean {
  const isSign = (literal: Code): boolean => literal.kind === 'string' && literalValue(literal).trim().length === 1;
  const isTelling = when.some(({ literals }) => literals.some((one) => !isTrivial(one) || isSign(one)));
  return isTelling && (answer !== undefined || when.every(({ by }) => by === 'value'));
}

/** Rows that are keyed by names, or that hold functions, are not read as rows, and make a table real all the same. */
function hasOtherOldRows(rows: Row[], change: Change): boolean {
  const at = rows[0]?.at;
  if (at?.kind !== 'case' && at?.kind !== 'pair') return false;
  const others = at.parent?.children.filter((one) => one.kind === at.kind && !rows.some((row) => row.at === one)) ?? [];
  return others.some((one) => !CATCHES_ALL.test(one.text) && !isNew(one, change));
}
