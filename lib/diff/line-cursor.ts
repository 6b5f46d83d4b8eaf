/** Walks a text line by line without splitting it. A line comes without the CRs at its end. */
export class LineCursor {
  /** Undefined past the end. */
  line: string | undefined;
  /** How many CRs were taken from the end of the line. */
  carriageReturns = 0;
  /** Counted from 1. */
  number = 0;
  readonly #text: string;
  readonly #lineEnd: string;
  #nextOffset = 0;

  constructor(text: string) {
    this.#text = text;
    // Wherever LF ends lines, a lone CR is part of the changed text.
    this.#lineEnd = text.includes('\n') ? '\n' : '\r';
    this.advance();
  }

  advance(): void {
    const end = this.#endOfNextLine();
    this.line = this.#nextLine(end);
    this.carriageReturns = end - this.#nextOffset - (this.line?.length ?? 0);
    this.#nextOffset = end + 1;
    this.number += 1;
  }

  /** Whether more than `count` lines follow the current one. */
  isFollowedByOver(count: number): boolean {
    let offset = this.#nextOffset;
    for (let passed = 0; passed < count; passed += 1) {
      offset = this.#text.indexOf(this.#lineEnd, offset) + 1;
      if (offset === 0) return false;
    }
    return offset < this.#text.length;
  }

  /** The line after the current one. */
  peek(): string | undefined {
    return this.#nextLine(this.#endOfNextLine());
  }

  #endOfNextLine(): number {
    const newline = this.#text.indexOf(this.#lineEnd, this.#nextOffset);
    return newline === -1 ? this.#text.length : newline;
  }

  #nextLine(end: number): string | undefined {
    if (this.#nextOffset >= this.#text.length) return undefined;
    let textEnd = end;
    while (textEnd > this.#nextOffset && this.#text[textEnd - 1] === '\r') textEnd -= 1;
    return this.#text.slice(this.#nextOffset, textEnd);
  }
}
