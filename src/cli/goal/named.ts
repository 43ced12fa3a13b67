import { SetupError } from '../../support/errors.js';
import { setting } from '../environment.js';

export function namedGoal(id?: string): string {
  const name = id || setting('LOOPGATE_GOAL');
  if (!name)
    throw new SetupError('Name the goal before the options, or set LOOPGATE_GOAL. `loopgate goal list` shows them.');
  return name;
}
