//===- nu-cc.cpp - clang, with Nu's plugins -------------------------------===//

#include "Driver.h"

const char *const llvm::nu::driverName = "nu-cc";

int main(int argc, char **argv) {
  llvm::nu::becomeClang(NU_HOST_TOOLS "/clang", {argc, argv});
}
