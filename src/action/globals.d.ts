// What a shortcuts-mcp workflow can use. `shortcuts-mcp actions --types` writes this file.

type ItemOf<Result, Key extends keyof Result> = NonNullable<Result[Key]> extends (infer Item)[] ? Item : never;

/** A call whose result holds a list. Both the call and the result can be looped over. */
type Listing<Result, Key extends keyof Result> = Promise<Result & Iterable<ItemOf<Result, Key>>> &
  AsyncIterable<ItemOf<Result, Key>>;

/** An incomplete answer throws, unless the call accepts one. */
type AcceptsPartial = { partial?: boolean };

/** A saved workflow's arguments, or those given with `input`. */
declare const input: Record<string, any>;
declare const console: Record<"log" | "info" | "warn" | "error", (...values: unknown[]) => void>;
/** Calls an action by its id. */
declare function call(action: string, input?: object): Promise<any>;
declare function sleep(milliseconds: number): Promise<void>;
