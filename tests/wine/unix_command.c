/* Lets a case that runs under Wine start a command of the Unix machine, such as a node on OTP or openssl.
 *
 * Wine can start a Unix program, but cannot give it a pipe. So this has bash connect back to it, and copies between
 * that connection and its own standard streams. Under the name NAME.exe it runs NAME with the rest of its command line,
 * which bash reads; as COMSPEC it runs what follows /c. The command's exit status is lost. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <string.h>
#include <winsock2.h>

static SOCKET connection;

static DWORD WINAPI copy_input(void* unused) {
  char bytes[4096];
  for (int size; (size = _read(0, bytes, sizeof bytes)) > 0;) send(connection, bytes, size, 0);
  return shutdown(connection, SD_SEND);
}

static SOCKET start_bash(void) {
  WSADATA ignored;
  WSAStartup(MAKEWORD(2, 2), &ignored);
  const SOCKET listener = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  int size = sizeof address;
  if (bind(listener, (struct sockaddr*)&address, size) != 0 || listen(listener, 1) != 0) return INVALID_SOCKET;
  getsockname(listener, (struct sockaddr*)&address, &size);

  char line[200];
  snprintf(line, sizeof line, "bash -c \"exec <>/dev/tcp/127.0.0.1/%d >&0; read -r line; eval \\\"$line\\\"\"",
           ntohs(address.sin_port));
  STARTUPINFOA startup = {.cb = sizeof startup};
  PROCESS_INFORMATION process;
  if (!CreateProcessA("Z:\\bin\\bash", line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &process))
    return INVALID_SOCKET;
  return accept(listener, NULL, NULL);
}

int main(int count, char** words) {
  const char* line = GetCommandLineA();
  if (count > 1 && strcmp(words[1], "/c") == 0) line = strstr(line, " /c ") + strlen(" /c ");
  connection = start_bash();
  if (connection == INVALID_SOCKET) return 127;
  send(connection, line, (int)strlen(line), 0);
  send(connection, "\n", 1, 0);

  _setmode(0, _O_BINARY);
  _setmode(1, _O_BINARY);
  CreateThread(NULL, 0, copy_input, NULL, 0, NULL);
  char bytes[4096];
  for (int size; (size = recv(connection, bytes, sizeof bytes, 0)) > 0;) _write(1, bytes, size);
  /* The C library would wait for the thread that reads. */
  return !TerminateProcess(GetCurrentProcess(), 0);
}
