// RUN: %on-each-target nu-c++

template <typename Number>
struct Line {
  Number &operator()(int i) const { return data[i]; }
  Number *data;
};

extern "C" void automatic(int n, const int *a, int *b) {
  Line<const int> from{a};
  Line<int> to{b};
  for (int i = 0; i < n; i++)
    to(i) = from(i) + 3 * from(i + 1);
}

extern "C" void directed(int n, const int *a, int *b) {
  auto drop = [=](int i) { return a[i] - a[i + 1]; };
#pragma nu nuwork(64)
  for (int i = 0; i < n; i++)
    b[i] = drop(i);
}
