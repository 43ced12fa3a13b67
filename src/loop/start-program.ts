import { type Agent, type AgentTurn, runAgent } from './agent.js';
import type { Program } from './options.js';
import type { Session } from './session.js';

const DEFAULT_TURN_SECONDS = 3600;

/** Runs the agent or the examiner once, within the run's limits, and counts its tokens. */
export async function startProgram(
  { options, env, budget, emit, signal }: Session,
  program: Program,
  input: string,
  place: Pick<Agent, 'cwd' | 'env' | 'show' | 'ifKilled'>,
): Promise<AgentTurn> {
  const { turnTimeoutSeconds = DEFAULT_TURN_SECONDS, maxTokens } = options;
  const timeoutMs = budget.within(turnTimeoutSeconds * 1000 || Number.POSITIVE_INFINITY);
  const agent = { ...place, command: program.command, env: { ...env, ...program.env, ...place.env }, timeoutMs };
  const turn = await runAgent(agent, input, signal);
  budget.spend(turn.tokens);
  if (maxTokens && turn.tokens === undefined && !turn.failure) {
    emit({ type: 'warning', text: `${program.command[0]} reported no tokens, so --max-tokens does not bound it.` });
  }
  return turn;
}
