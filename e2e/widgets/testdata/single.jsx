import { DndContext } from '@dnd-kit/core';
import { arrayMove, SortableContext, useSortable } from '@dnd-kit/sortable';
import { CSS } from '@dnd-kit/utilities';
import { LexicalComposer } from '@lexical/react/LexicalComposer';
import { ContentEditable } from '@lexical/react/LexicalContentEditable';
import { LexicalErrorBoundary } from '@lexical/react/LexicalErrorBoundary';
import { OnChangePlugin } from '@lexical/react/LexicalOnChangePlugin';
import { RichTextPlugin } from '@lexical/react/LexicalRichTextPlugin';
import { $createParagraphNode, $createTextNode, $getRoot } from 'lexical';
import { useDropzone } from 'react-dropzone';
import ReactSelect from 'react-select';
import AsyncSelect from 'react-select/async';
import { FRUITS, Labelled, OPTIONS, reported } from './shared.jsx';

const Row = ({ id }) => {
  const sortable = useSortable({ id });
  return (
    <div
      ref={sortable.setNodeRef}
      {...sortable.attributes}
      {...sortable.listeners}
      style={{
        padding: 12,
        border: '1px solid',
        transform: CSS.Transform.toString(sortable.transform),
        transition: sortable.transition,
      }}
    >
      {id}
    </div>
  );
};

export default {
  'react-select'() {
    const [, set] = reported(null);
    return (
      <Labelled>
        <ReactSelect inputId="x" options={OPTIONS} onChange={(o) => set(o.value)} />
      </Labelled>
    );
  },
  'react-select-nosearch'() {
    const [, set] = reported(null);
    return (
      <Labelled>
        <ReactSelect inputId="x" isSearchable={false} options={OPTIONS} onChange={(o) => set(o.value)} />
      </Labelled>
    );
  },
  'react-select-multi'() {
    const [, set] = reported([]);
    return (
      <Labelled>
        <ReactSelect isMulti inputId="x" options={OPTIONS} onChange={(o) => set(o.map((x) => x.value))} />
      </Labelled>
    );
  },
  'react-select-async'() {
    const [, set] = reported(null);
    return (
      <Labelled>
        <AsyncSelect
          inputId="x"
          loadOptions={(q) =>
            new Promise((r) =>
              setTimeout(
                r,
                300,
                OPTIONS.filter((o) => o.label.includes(q)),
              ),
            )
          }
          onChange={(o) => set(o.value)}
        />
      </Labelled>
    );
  },
  'react-dropzone'() {
    const [, set] = reported(null);
    const d = useDropzone({ onDrop: (f) => set(f[0].name) });
    return (
      <div {...d.getRootProps()} style={{ padding: 30, border: '1px dashed' }}>
        <input {...d.getInputProps()} />
        Field
      </div>
    );
  },
  'dnd-kit'() {
    const [value, set] = reported(FRUITS);
    return (
      <DndContext
        onDragEnd={(e) => e.over && set(arrayMove(value, value.indexOf(e.active.id), value.indexOf(e.over.id)))}
      >
        <SortableContext items={value}>
          {value.map((f) => (
            <Row key={f} id={f} />
          ))}
        </SortableContext>
      </DndContext>
    );
  },
  lexical() {
    const [, set] = reported('old');
    return (
      <LexicalComposer
        initialConfig={{
          namespace: 'x',
          onError: console.error,
          editorState: () => $getRoot().append($createParagraphNode().append($createTextNode('old'))),
        }}
      >
        <RichTextPlugin contentEditable={<ContentEditable aria-label="Field" />} ErrorBoundary={LexicalErrorBoundary} />
        <OnChangePlugin
          onChange={(e) =>
            set(
              e.read(() =>
                $getRoot()
                  .getChildren()
                  .map((p) => p.getTextContent())
                  .join('\n'),
              ),
            )
          }
        />
      </LexicalComposer>
    );
  },
};
