import { Checkbox, Select, Slider } from 'radix-ui';
import * as Aria from 'react-aria-components';
import { FRUITS, Labelled, reported } from './shared.jsx';

export default {
  'radix-select'() {
    const [value, set] = reported('');
    return (
      <Select.Root value={value} onValueChange={set}>
        <Select.Trigger aria-label="Field">
          <Select.Value placeholder="Pick" />
        </Select.Trigger>
        <Select.Portal>
          <Select.Content style={{ background: '#eee' }}>
            <Select.Viewport>
              {FRUITS.map((f) => (
                <Select.Item key={f} value={f} style={{ padding: 6 }}>
                  <Select.ItemText>{f}</Select.ItemText>
                </Select.Item>
              ))}
            </Select.Viewport>
          </Select.Content>
        </Select.Portal>
      </Select.Root>
    );
  },
  'radix-checkbox'() {
    const [value, set] = reported(false);
    return (
      <Labelled>
        <Checkbox.Root id="x" checked={value} onCheckedChange={set} style={{ width: 24, height: 24 }}>
          <Checkbox.Indicator>x</Checkbox.Indicator>
        </Checkbox.Root>
      </Labelled>
    );
  },
  'radix-slider'() {
    const [value, set] = reported(10);
    return (
      <Slider.Root
        value={[value]}
        onValueChange={(x) => set(x[0])}
        style={{ position: 'relative', display: 'flex', width: 300, height: 20 }}
      >
        <Slider.Track style={{ flexGrow: 1, background: '#ccc' }} />
        <Slider.Thumb aria-label="Field" style={{ display: 'block', width: 20, height: 20, background: '#000' }} />
      </Slider.Root>
    );
  },
  'aria-select'() {
    const [value, set] = reported(null);
    return (
      <Aria.Select value={value} onChange={set}>
        <Aria.Label>Field</Aria.Label>
        <Aria.Button>
          <Aria.SelectValue />
        </Aria.Button>
        <Aria.Popover>
          <Aria.ListBox>
            {FRUITS.map((f) => (
              <Aria.ListBoxItem key={f} id={f}>
                {f}
              </Aria.ListBoxItem>
            ))}
          </Aria.ListBox>
        </Aria.Popover>
      </Aria.Select>
    );
  },
  'aria-combobox'() {
    const [, set] = reported(null);
    return (
      <Aria.ComboBox onSelectionChange={set}>
        <Aria.Label>Field</Aria.Label>
        <Aria.Input />
        <Aria.Button>v</Aria.Button>
        <Aria.Popover>
          <Aria.ListBox>
            {FRUITS.map((f) => (
              <Aria.ListBoxItem key={f} id={f}>
                {f}
              </Aria.ListBoxItem>
            ))}
          </Aria.ListBox>
        </Aria.Popover>
      </Aria.ComboBox>
    );
  },
  'aria-checkbox'() {
    const [value, set] = reported(false);
    return (
      <Aria.Checkbox isSelected={value} onChange={set}>
        Field
      </Aria.Checkbox>
    );
  },
  'aria-number'() {
    const [value, set] = reported(1);
    return (
      <Aria.NumberField value={value} onChange={set}>
        <Aria.Label>Field</Aria.Label>
        <Aria.Input />
      </Aria.NumberField>
    );
  },
  'aria-date'() {
    const [, set] = reported(null);
    return (
      <Aria.DateField onChange={(d) => set(d?.toString())}>
        <Aria.Label>Field</Aria.Label>
        <Aria.DateInput>{(g) => <Aria.DateSegment segment={g} />}</Aria.DateInput>
      </Aria.DateField>
    );
  },
  'aria-slider'() {
    const [value, set] = reported(10);
    return (
      <Aria.Slider value={value} onChange={set}>
        <Aria.Label>Field</Aria.Label>
        <Aria.SliderTrack style={{ height: 20, background: '#ccc' }}>
          <Aria.SliderThumb style={{ width: 20, height: 20, top: 10, background: '#000' }} />
        </Aria.SliderTrack>
      </Aria.Slider>
    );
  },
};
