// A program that reads the runtime's settings, and options of its own.

#pragma nu config("w")
int width = 8;
#pragma nu config("level")
unsigned char level;
#pragma nu config("cutoff")
float cutoff;
#pragma nu config("verbose")
_Bool verbose;
#pragma nu config("out")
const char *out;

double cells[64];

int main(void) {
#pragma nu nuwork(8)
  for (int i = 0; i < 64; i++)
    cells[i] = i;
  return cells[63] == 63 ? 0 : 2;
}
