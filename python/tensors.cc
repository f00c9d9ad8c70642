// Passes tensors between Python and the runtime.

#include "python/tensors.h"

#include "python/interpreter.h"
#include "runtime/elements.h"
#include "runtime/signature.h"

namespace tir::python {

using runtime::concat;

static bool isPlainNumpy(nb::handle object) {
  return std::string_view(Py_TYPE(object.ptr())->tp_name) == "numpy.ndarray";
}

/// Null if there is none. A lookup may run Python code.
static nb::object findAttribute(nb::handle object, const char *name) {
  PyObject *found = nullptr;
  sleepIfEnded([&] { found = PyObject_GetAttrString(object.ptr(), name); });
  if (!found)
    if (nb::python_error raised; isInterruption(raised))
      throw std::move(raised);
  return nb::steal(found);
}

static bool isOnCuda(nb::handle deviceType) {
  return deviceType.equal(nb::int_(int(kDLCUDA))) ||
         deviceType.equal(nb::int_(int(kDLCUDAManaged)));
}

/// Asks for the newest protocol that the owner knows.
static nb::object exportCapsule(nb::handle method, nb::handle stream) {
  for (int dropped = 0;; ++dropped) {
    nb::dict keywords;
    if (dropped < 1)
      keywords["max_version"] = nb::make_tuple(1, 0);
    if (dropped < 2 && stream.is_valid())
      keywords["stream"] = stream;
    try {
      return callPython(method, nb::tuple(), keywords);
    } catch (const nb::python_error &raised) {
      if (keywords.empty() || !raised.matches(PyExc_TypeError))
        throw;
    }
  }
}

/// nanobind would call `__dlpack__` with no stream, and swallow what it raises.
template <typename Array>
static Array import(nb::handle object, std::optional<void *> stream, const char *name,
                    const char *advice) {
  // DLPack calls the default stream 1. A queue's own stream waits for that one.
  constexpr uintptr_t kDefaultStream = 1;
  auto number = [&] {
    return nb::int_(std::max(uintptr_t(stream.value_or(nullptr)), kDefaultStream));
  };
  Array array;
  auto take = [&](nb::handle source) {
    return nb::try_cast(source, array, /*convert=*/false) && array.is_valid();
  };
  std::string cause;
  try {
    nb::object method = isPlainNumpy(object) ? nb::object() : findAttribute(object, "__dlpack__");
    if (!method.is_valid() && take(object))
      return array;
    if (method.is_valid()) {
      nb::object locate = findAttribute(object, "__dlpack_device__");
      bool hasStream = locate.is_valid() && isOnCuda(callPython(locate, nb::tuple())[0]);
      if (take(exportCapsule(method, hasStream ? number() : nb::object())) &&
          (hasStream || !isOnCuda(nb::int_(array.device_type())) ||
           take(exportCapsule(method, number()))))
        return array;
    }
  } catch (const nb::python_error &raised) {
    if (isInterruption(raised))
      throw;
    if (PyObject_CheckBuffer(object.ptr()) && take(object))
      return array;
    // PyTorch exports a tensor that requires a gradient only by way of this alias.
    if (findAttribute(object, "requires_grad").is(nb::bool_(true)))
      if (nb::object detach = findAttribute(object, "detach"); detach.is_valid())
        if (nb::object alias = callPython(detach, nb::tuple());
            !findAttribute(alias, "requires_grad").is(nb::bool_(true)))
          return import<Array>(alias, stream, name, advice);
    cause = concat(" (", nb::str(raised.value()).c_str(), ")");
  }
  throw Error(concat("'", name, "' is a ", nb::inst_name(object).c_str(),
                     " that offers no memory through DLPack", cause, "; pass ", advice));
}

DLTensor Borrowed::view() const {
  nb::dlpack::dtype type = array.dtype();
  return {.data = array.data_handle(),
          .device = {DLDeviceType(array.device_type()), array.device_id()},
          .ndim = int(array.ndim()),
          .dtype = {type.code, type.bits, type.lanes},
          .shape = const_cast<int64_t *>(array.shape_ptr()),
          .strides = const_cast<int64_t *>(array.stride_ptr()),
          .byte_offset = array.byte_offset()};
}

DLTensor Borrowed::borrow(nb::handle object, const char *name) {
  array = import<nb::ndarray<nb::ro>>(object, stream, name,
                                      "a NumPy array of numbers, or a PyTorch tensor");
  return view();
}

DLTensor Borrowed::borrowOutput(nb::handle object, const char *name) {
  array = nb::ndarray<nb::ro>(
      import<nb::ndarray<>>(object, stream, name, "an array that can be written"));
  return view();
}

/// False if the type has no such integer, or if a finite number is too large for it.
static bool encodeNumber(nb::handle number, DLDataType type, void *element) {
  return runtime::visitType(type, [&]<typename T>(T) {
    constexpr bool kIsInteger = std::is_integral_v<T>;
    using Integer = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    std::conditional_t<kIsInteger, Integer, double> wide = 0;
    if ((kIsInteger && PyFloat_Check(number.ptr())) || !nb::try_cast(number, wide))
      return false;
    auto value = T(wide);
    std::memcpy(element, &value, sizeof value);
    return kIsInteger ? decltype(wide)(value) == wide
                      : std::isinf(double(value)) == std::isinf(wide);
  });
}

DLTensor Borrowed::borrowInput(nb::handle object, const TirParam &param) {
  if (param.rank != 0 || !(PyLong_Check(object.ptr()) || PyFloat_Check(object.ptr())))
    return borrow(object, param.name);
  DLDataType type = runtime::typeOf(param);
  if (!encodeNumber(object, type, &scalar))
    throw Error(concat("'", param.name, "' is ", runtime::typeName(type), ", which cannot hold ",
                       nb::repr(object).c_str()));
  return runtime::denseView(&scalar, type);
}

bool isTorchTensor(nb::handle object) {
  return !isPlainNumpy(object) && findAttribute(object, "__torch_function__").is_valid();
}

template <typename... Traits>
static nb::object wrap(const DLTensor &tensor, nb::handle owner) {
  nb::ndarray<Traits...> array(tensor.data, tensor.ndim,
                               reinterpret_cast<const size_t *>(tensor.shape), owner, nullptr,
                               {tensor.dtype.code, tensor.dtype.bits, 1}, nb::device::cpu::value);
  return array.cast(nb::rv_policy::reference);
}

nb::object give(runtime::Tensor tensor, bool toTorch) {
  auto kept = std::make_unique<runtime::Tensor>(std::move(tensor));
  nb::capsule owner(kept.get(),
                    [](void *own) noexcept { delete static_cast<runtime::Tensor *>(own); });
  DLTensor view = kept.release()->view();
  if (toTorch)
    return callPython("torch", "from_dlpack", nb::make_tuple(wrap<nb::array_api>(view, owner)));
  // NumPy has no bfloat16.
  return view.dtype.code == kDLBfloat ? wrap<nb::array_api>(view, owner)
                                      : wrap<nb::numpy>(view, owner);
}

nb::object lend(const DLTensor &tensor, bool isWritable) {
  if (tensor.dtype.code == kDLBfloat)
    return wrap<nb::array_api>(tensor, {});
  return isWritable ? wrap<nb::numpy>(tensor, {}) : wrap<nb::numpy, nb::ro>(tensor, {});
}

} // namespace tir::python
