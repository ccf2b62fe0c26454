import { useState } from 'react';
import { createPortal } from 'react-dom';
import { createRoot } from 'react-dom/client';

function Tasks() {
  const [tasks, setTasks] = useState([]);
  const [draft, setDraft] = useState({ title: '', due: '', size: 'Small', effort: '1' });
  const [doomed, setDoomed] = useState(null);
  window.state = tasks;
  const bind = (key) => ({ value: draft[key], onChange: (event) => setDraft({ ...draft, [key]: event.target.value }) });
  const add = (event) => {
    event.preventDefault();
    setTasks([...tasks, { ...draft, done: false }]);
    setDraft({ ...draft, title: '' });
  };
  const toggle = (task) => setTasks(tasks.map((other) => (other === task ? { ...task, done: !task.done } : other)));
  const remove = () => {
    setTasks(tasks.filter((task) => task !== doomed));
    setDoomed(null);
  };
  return (
    <main>
      <form onSubmit={add}>
        <input placeholder="Title" {...bind('title')} />
        <input type="date" aria-label="Due" {...bind('due')} />
        <input type="range" aria-label="Effort" max="5" {...bind('effort')} />
        <select aria-label="Size" {...bind('size')}>
          <option>Small</option>
          <option>Large</option>
        </select>
        <button type="submit">Add</button>
      </form>
      <ul>
        {tasks.map((task, index) => (
          <li key={index}>
            <input type="checkbox" checked={task.done} onChange={() => toggle(task)} /> {task.title}
            <button type="button" onClick={() => setDoomed(task)}>
              Remove
            </button>
          </li>
        ))}
      </ul>
      {doomed &&
        createPortal(
          <div role="dialog" aria-label="Remove it?" style={{ position: 'fixed', inset: 0, background: '#fffd' }}>
            <button type="button" onClick={remove}>
              Yes
            </button>
          </div>,
          document.body,
        )}
    </main>
  );
}

createRoot(document.getElementById('app')).render(<Tasks />);
