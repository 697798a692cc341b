// RUN: nu-opt %s --split-input-file --verify-diagnostics --convert-nu-to-gpu -o /dev/null

func.func @ranks(%n: index) {
  // expected-error @+1 {{needs one group size and one index for each extent}}
  nu.grid [%n, %n] groups [8] work(%n) {
  ^bb0(%i: index):
  }
  return
}

// -----

func.func @crowded(%n: index) {
  // expected-error @+1 {{a group has between 1 and 1024 work-items}}
  nu.grid [%n] groups [2048] work(%n) {
  ^bb0(%i: index):
  }
  return
}

// -----

func.func @unannounced(%n: index, %p: !llvm.ptr, %x: f32) {
  %a = nu.view "a" %p offset [0] strides [4] : !nu.view<f32, 1>
  // expected-error @+1 {{uses memory that no 'nu.reads' or 'nu.writes' in it names}}
  nu.grid [%n] groups [8] work(%n) {
  ^bb0(%i: index):
    nu.store %x, %a[%i : index] : f32 -> !nu.view<f32, 1>
  }
  return
}

// -----

func.func @ownInterval(%n: index, %p: !llvm.ptr) {
  nu.grid [%n] groups [8] work(%n) {
  ^bb0(%i: index):
    // expected-error @+1 {{must take values from outside its grid}}
    nu.reads %p[%i to %n]
  }
  return
}

// -----

func.func private @host()

func.func @callsHost(%n: index) {
  nu.grid [%n] groups [8] work(%n) {
  ^bb0(%i: index):
    // expected-error @+1 {{cannot run in a kernel}}
    func.call @host() : () -> ()
  }
  return
}

// -----

func.func @nested(%n: index) {
  nu.grid [%n] groups [8] work(%n) {
  ^bb0(%i: index):
    // expected-error @+1 {{must be in a function of the host}}
    nu.grid [%n] groups [8] work(%n) {
    ^bb0(%j: index):
    }
  }
  return
}

// -----

func.func @alone(%n: index) {
  nu.grid [%n] groups [8] work(%n) {
  ^bb0(%i: index):
    // expected-error @+1 {{must be in the second region of a 'nu.grid'}}
    nu.sync
  }
  return
}

// -----

func.func @forgetful(%n: index) {
  // expected-error @+1 {{needs a second region that takes two indices for each extent}}
  nu.grid [%n] groups [8] work(%n) {
  ^bb0(%i: index):
  } shared(64) {
  ^bb0(%first: index, %item: index):
  }
  return
}

// -----

func.func @busy(%fills: i1, %n: index) {
  // expected-error @+1 {{may hold only 'nu.reads' and 'nu.writes'}}
  %repays = nu.repays %fills cycles(%n) launches(%n) {
    nu.write_back
  }
  return
}
