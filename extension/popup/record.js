// The Record button, for the tab that the person is on, and the card of the recording.

import { find } from '../shared/dom.js';
import { drawRecording } from '../shared/recording.js';

/** @import { RecordingCommand } from '../recording.js' */

/**
 * @param {import('../display.js').View} view
 * @param {(command: RecordingCommand) => void} send
 */
export function drawRecord({ recording, lending: { tab } }, send) {
  drawRecording(find('#recording'), recording, (command) => send({ type: 'recording', recording: command }));
  find('#record').hidden = !tab || !recording || (recording.phase !== '' && recording.phase !== 'saved');
  find('#record button').onclick = (event) => {
    if (event.isTrusted) send({ type: 'recording', recording: { action: 'start' }, tabId: tab?.id });
  };
}
