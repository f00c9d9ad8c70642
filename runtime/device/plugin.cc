// Runs kernels through a TirDriver.

#include <mutex>

#include "runtime/device/device.h"

namespace tir::runtime {
namespace {

class PluginDevice : public Device {
public:
  PluginDevice(const TirDriver &driver, const TirDeviceCode &code) : driver(driver), code(code) {}

  ~PluginDevice() override {
    if (isOpen && opener.isCurrent())
      driver.close(state);
  }

  Status open(const std::string &choice) {
    const char *problem = driver.open(&code, choice.c_str(), &state);
    isOpen = !problem;
    return check("start", problem);
  }

  DLDevice id() const override { return {kDLExtDev, 0}; }

  Result<DeviceAddress> allocate(int64_t bytes) override {
    DeviceAddress address = 0;
    TIR_RETURN_IF_ERROR(call("allocate memory", driver.allocate, bytes, &address));
    return address;
  }

  void release(DeviceAddress address) override {
    std::scoped_lock lock(mutex);
    driver.release(state, address);
  }

  Result<std::unique_ptr<Queue>> createQueue() override;
  /// Only the driver knows whether it works in a child.
  Status checkProcess() const override { return {}; }

  template <typename Function, typename... Arguments>
  Status call(const char *purpose, Function function, Arguments... arguments) {
    std::scoped_lock lock(mutex);
    return check(purpose, function(state, arguments...));
  }

  const TirDriver driver;

private:
  Status check(const char *purpose, const char *problem) const {
    return problem ? error("the driver '", driver.name, "' cannot ", purpose, ": ", problem)
                   : Status();
  }

  const TirDeviceCode code;
  void *state = nullptr;
  bool isOpen = false;
  ForkSafeMutex mutex;
};

class PluginQueue : public Queue {
public:
  explicit PluginQueue(PluginDevice &device) : device(device), driver(device.driver) {}

  Status launch(int64_t kernel, int64_t groups, std::span<const uint64_t> words) override {
    return device.call("launch a kernel", driver.launch, kernel, groups, words.data());
  }
  Status write(DeviceAddress to, const void *from, int64_t bytes) override {
    return device.call("copy to the device", driver.write, to, from, bytes);
  }
  Status read(void *to, DeviceAddress from, int64_t bytes) override {
    return device.call("copy from the device", driver.read, to, from, bytes);
  }
  Status copy(DeviceAddress to, DeviceAddress from, int64_t bytes) override {
    return device.call("copy on the device", driver.copy, to, from, bytes);
  }
  Status finish() override {
    return driver.finish ? device.call("finish its work", driver.finish) : Status();
  }

private:
  PluginDevice &device;
  const TirDriver &driver;
};

Result<std::unique_ptr<Queue>> PluginDevice::createQueue() {
  return std::unique_ptr<Queue>(std::make_unique<PluginQueue>(*this));
}

} // namespace

Result<std::shared_ptr<Device>> openPlugin(const TirDriver &driver, const TirDeviceCode &code,
                                           const LinkOptions &options) {
  if (driver.version != TIR_DRIVER_VERSION)
    return error("the driver '", driver.name, "' has version ", driver.version,
                 ", but this runtime takes version ", TIR_DRIVER_VERSION, "; build it again");
  if (!driver.open || !driver.close || !driver.allocate || !driver.release || !driver.write ||
      !driver.read || !driver.copy || !driver.launch)
    return error("the driver '", driver.name, "' lacks a function; only `finish` may be null");
  auto device = std::make_shared<PluginDevice>(driver, code);
  TIR_RETURN_IF_ERROR(device->open(options.device));
  return std::shared_ptr<Device>(std::move(device));
}

} // namespace tir::runtime
