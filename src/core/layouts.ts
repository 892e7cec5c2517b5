const blanks: object[] = [];

/**
 * Holds one blank instance of a class that each request makes and drops. When the binary's collector finds none, V8 forgets
 * the class's layout and all the code that it compiled for it, which cost a long stream a tenth of its speed.
 */
export function keepLayout(of: new (...args: never[]) => object, ...args: unknown[]): void {
  blanks.push(Reflect.construct(of, args));
}
