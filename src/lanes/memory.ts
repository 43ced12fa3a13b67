import { digest } from '../support/digest.js';

/** 72 bits: short, since a lane's memory is rewritten each cycle, and still too long to collide. */
export function keyOf(...parts: string[]): string {
  return digest(parts, 12);
}

/** A set that forgets its oldest members. */
export class Memory {
  private readonly keys: Set<string>;

  constructor(known: readonly string[]) {
    this.keys = new Set(known);
  }

  has(...fact: string[]): boolean {
    return this.keys.has(keyOf(...fact));
  }

  /** True the first time. A fact that is met again becomes the newest, so that repeating it never makes it new. */
  learn(...fact: string[]): boolean {
    const key = keyOf(...fact);
    const isNew = !this.keys.delete(key);
    this.keys.add(key);
    return isNew;
  }

  latest(count: number): string[] {
    return [...this.keys].slice(-count);
  }
}
