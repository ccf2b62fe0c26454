// One React widget a page: react.html?NAME. window.state() is what the application holds.
import { createRoot } from 'react-dom/client';
import ant from './ant.jsx';
import mui from './mui.jsx';
import single from './single.jsx';
import unstyled from './unstyled.jsx';

const Widget = { ...ant, ...mui, ...single, ...unstyled }[location.search.slice(1)];
createRoot(document.getElementById('app')).render(<Widget />);
