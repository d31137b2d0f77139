/* A cat.exe that copies its input, so that the cases of ports/ which need only an echoing child run on Windows too. */
#include <fcntl.h>
#include <io.h>

int main(int count, char** words) {
  static char bytes[1 << 16];
  if (count > 1) return 2;
  _setmode(0, _O_BINARY);
  _setmode(1, _O_BINARY);
  for (int size; (size = _read(0, bytes, sizeof bytes)) > 0;) {
    if (_write(1, bytes, size) != size) return 1;
  }
  return 0;
}
