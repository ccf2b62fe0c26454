/** Returns the path of the binary in this system's package, or undefined. */
module.exports = function findBinary() {
  const program = process.platform === 'win32' ? 'webhelm.exe' : 'webhelm';
  try {
    return require.resolve(`webhelm-go-${process.platform}-${process.arch}/${program}`);
  } catch {
    return undefined;
  }
};
