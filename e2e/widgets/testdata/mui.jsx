import * as Mui from '@mui/material';
import { DatePicker, LocalizationProvider } from '@mui/x-date-pickers';
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
import { useState } from 'react';
import { FRUITS, reported } from './shared.jsx';

const muiSelect = (init, multiple) => () => {
  const [value, set] = reported(init);
  return (
    <Mui.FormControl fullWidth>
      <Mui.InputLabel id="l">Field</Mui.InputLabel>
      <Mui.Select multiple={multiple} labelId="l" label="Field" value={value} onChange={(e) => set(e.target.value)}>
        {FRUITS.map((f) => (
          <Mui.MenuItem key={f} value={f}>
            {f}
          </Mui.MenuItem>
        ))}
      </Mui.Select>
    </Mui.FormControl>
  );
};

export default {
  'mui-select': muiSelect('', false),
  'mui-multi': muiSelect(['Apple'], true),
  'mui-autocomplete'() {
    const [value, set] = reported(null);
    return (
      <Mui.Autocomplete
        options={FRUITS}
        value={value}
        onChange={(_, x) => set(x)}
        renderInput={(p) => <Mui.TextField {...p} label="Field" />}
      />
    );
  },
  'mui-slider'() {
    const [value, set] = reported(10);
    return <Mui.Slider aria-label="Field" value={value} onChange={(_, x) => set(x)} />;
  },
  'mui-date'() {
    const [value, set] = useState(null);
    window.state = () => value?.format('YYYY-MM-DD') ?? null;
    return (
      <LocalizationProvider dateAdapter={AdapterDayjs}>
        <DatePicker label="Field" value={value} onChange={set} />
      </LocalizationProvider>
    );
  },
  'mui-switch'() {
    const [value, set] = reported(false);
    return (
      <Mui.FormControlLabel
        label="Field"
        control={<Mui.Switch checked={value} onChange={(e) => set(e.target.checked)} />}
      />
    );
  },
  'mui-rating'() {
    const [value, set] = reported(1);
    return <Mui.Rating name="r" value={value} onChange={(_, x) => set(x)} />;
  },
};
