import type { ComponentChildren, VNode } from 'preact';
import { OperatorOnly } from './action.js';
import { Badge, type Tone } from './badge.js';
import { When } from './text.js';

interface AlertProps {
  tone: Tone;
  kind: string;
  about: ComponentChildren;
  time?: string;
  controls?: ComponentChildren;
  /** A way on that every role has, in the place of controls. */
  link?: ComponentChildren;
  children: ComponentChildren;
}

/** One row of a list of things to see to. */
export function Alert({ tone, kind, about, time, controls, link, children }: AlertProps): VNode {
  return (
    <li class="alert">
      <Badge tone={tone}>{kind}</Badge>
      <div class="alert-body">
        <span class="strong">{about}</span> <span class="muted">{time && <When time={time} />}</span>
        <p>{children}</p>
      </div>
      {controls && <OperatorOnly>{controls}</OperatorOnly>}
      {link && <div class="actions">{link}</div>}
    </li>
  );
}
