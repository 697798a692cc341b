nu_tablegen(NuOps.td
  NuDialect.h.inc "-gen-dialect-decls -dialect=nu"
  NuDialect.cpp.inc "-gen-dialect-defs -dialect=nu"
  NuTypes.h.inc "-gen-typedef-decls -typedefs-dialect=nu"
  NuTypes.cpp.inc "-gen-typedef-defs -typedefs-dialect=nu"
  NuOps.h.inc -gen-op-decls
  NuOps.cpp.inc -gen-op-defs)
nu_tablegen(DeviceOps.td
  DeviceOps.h.inc -gen-op-decls
  DeviceOps.cpp.inc -gen-op-defs)
nu_tablegen(KernelOps.td
  KernelOps.h.inc -gen-op-decls
  KernelOps.cpp.inc -gen-op-defs)
nu_tablegen(GuardOps.td
  GuardOps.h.inc -gen-op-decls
  GuardOps.cpp.inc -gen-op-defs)
