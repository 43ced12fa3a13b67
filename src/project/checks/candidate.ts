/** Something in a project that looks like one of its checks. */
export interface Candidate {
  name: string;
  /** Shell, as the project would run it in `folder`. */
  line: string;
  folder: string;
  /** Only a settings file speaks for it, so any call of the same tool stands for it. */
  isImplied?: boolean;
  /** Its name says that it mends files, so a program that is not known here is taken to do so. */
  mayMend?: boolean;
  /** It is written in a workflow, whose variables a run does not get. */
  isFromWorkflow?: boolean;
  /** Why it cannot be gated, where its reader knows. */
  obstacle?: string;
}
