enum { Count = 50 };

struct Vector {
  float x, y, z;
};

struct Body {
  char kind;
  struct Vector at;
  double history[2][3];
  struct Vector corners[2];
  union {
    int number;
    char letters[6];
  } name;
  unsigned isFixed : 1, colour : 5;
};

#pragma nu aos_to_soa(bodies)
extern struct Body bodies[Count];

#pragma nu linearize(table)
extern int table[4][5];

void move(int n, float dt);
