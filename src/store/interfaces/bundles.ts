export interface Bundles {
  add(repo: string, id: string, bytes: Buffer, time: number): Promise<void>;
  /** Ids, oldest first. */
  list(repo: string): Promise<string[]>;
  read(repo: string, id: string): Promise<Buffer | undefined>;
  /** Its first bytes. */
  readStart(repo: string, id: string, length: number): Promise<Buffer | undefined>;
  reposWithAnyBefore(time: number): Promise<string[]>;
  removeIfBefore(repo: string, id: string, time: number): Promise<boolean>;
}
