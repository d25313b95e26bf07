// CodeMirror behind the small interface that `src/editor/source.rs` declares.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { xml } from "@codemirror/lang-xml";
import { yaml } from "@codemirror/lang-yaml";
import { foldGutter, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, Transaction } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** In milliseconds. Parsing a large file takes several frames, so it waits for a pause in typing. */
const PAUSE = 200;

interface Problem {
  severity: "error" | "danger" | "warning";
  message: string;
  line: number | null;
  column: number | null;
}

const highlighting = HighlightStyle.define([
  { tag: [tags.propertyName, tags.tagName, tags.attributeName], color: "var(--syntax-key)" },
  { tag: [tags.string, tags.attributeValue], color: "var(--syntax-string)" },
  { tag: [tags.comment, tags.angleBracket, tags.meta], color: "var(--syntax-comment)" },
]);

const raised = { background: "var(--surface-raised)", color: "var(--content)", border: "1px solid var(--stroke)" };
const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "20px" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--content-muted)", border: "none" },
  ".cm-activeLine": { background: "oklch(62% 0.17 268 / 9%)" },
  ".cm-cursor": { borderColor: "var(--content)" },
  ".cm-selectionBackground": { background: "oklch(62% 0.17 268 / 25%) !important" },
  ".cm-tooltip": { ...raised, maxWidth: "480px", fontFamily: "var(--sans)" },
  ".cm-panels, .cm-textfield, .cm-button, .cm-foldPlaceholder": raised,
});

export function mount(
  host: Element,
  fileName: string,
  onChange: (text: string) => void,
  onCursor: (line: number) => void,
) {
  // The content security policy blocks style elements; in a shadow root CodeMirror needs none.
  const root = host.attachShadow({ mode: "open" });
  const view = new EditorView({ root, parent: root });
  let known: string | undefined;
  let edited = false;
  let timer: number | undefined;

  function report() {
    clearTimeout(timer);
    timer = undefined;
    if (edited) {
      edited = false;
      known = view.state.sliceDoc();
      onChange(known);
    }
    onCursor(view.state.doc.lineAt(view.state.selection.main.head).number);
  }

  function stateFor(text: string, lineBreak: string) {
    return EditorState.create({
      doc: text,
      extensions: [
        EditorState.lineSeparator.of(lineBreak),
        EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r?\n/g, lineBreak)),
        EditorView.contentAttributes.of({ "aria-label": "Source", tabindex: "0" }),
        EditorView.domEventHandlers({ blur: () => void (timer && report()) }),
        EditorView.updateListener.of((update) => {
          const byUser = update.transactions.some((change) => !change.annotation(Transaction.remote));
          if (byUser && (update.docChanged || update.selectionSet)) {
            edited ||= update.docChanged;
            clearTimeout(timer);
            timer = window.setTimeout(report, PAUSE);
          }
        }),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        fileName.endsWith(".xml") ? xml() : yaml(),
        [lintGutter(), lineNumbers(), foldGutter(), history(), search({ top: true })],
        [drawSelection(), highlightActiveLine(), syntaxHighlighting(highlighting), theme],
      ],
    });
  }

  const fromOutside = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
  return {
    /** Replaces only what differs, so that the scroll position and folds survive. */
    setText(text: string) {
      if (text === known || edited) return;
      // With mixed line ends, each CR stays in its line, and the text comes back unchanged.
      const lineBreak = text.includes("\r\n") && !/(^|[^\r])\n/.test(text) ? "\r\n" : "\n";
      if (known === undefined || lineBreak !== view.state.lineBreak) {
        view.setState(stateFor(text, lineBreak));
      } else {
        const [old, next] = [view.state.doc.toString(), view.state.toText(text)];
        const plain = next.toString();
        const shorter = Math.min(old.length, plain.length);
        let [start, end] = [0, 0];
        while (start < shorter && old[start] === plain[start]) start++;
        while (start + end < shorter && old[old.length - 1 - end] === plain[plain.length - 1 - end]) end++;
        const changes = { from: start, to: old.length - end, insert: next.slice(start, plain.length - end) };
        view.dispatch({ changes, annotations: fromOutside });
      }
      known = text;
    },

    setProblems(json: string) {
      const { doc } = view.state;
      const marks = (JSON.parse(json) as Problem[]).map(({ severity, message, line, column }): Diagnostic => {
        const { from, to } = doc.line(Math.min(line ?? 1, doc.lines));
        const start = Math.min(from + (column ?? 1) - 1, to);
        return { from: start, to, severity: severity === "warning" ? "warning" : "error", message };
      });
      view.dispatch(setDiagnostics(view.state, marks));
    },

    reveal(line: number) {
      const anchor = view.state.doc.line(Math.min(line, view.state.doc.lines)).from;
      const effects = EditorView.scrollIntoView(anchor, { y: "center" });
      view.dispatch({ selection: { anchor }, effects, annotations: fromOutside });
    },

    destroy() {
      clearTimeout(timer);
      view.destroy();
    },
  };
}
