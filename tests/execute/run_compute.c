// Runs compute modules on a Vulkan device, a CPU one for choice, and prints what they wrote.
//
// The contract with a module: its entry point is "main"; bindings 0 to 2 of set 0 are all one
// storage buffer of 4,096 words, word i starting as i; 64 workgroups run along x. Each module gives
// one line, the first 64 words. The exit status is 1 if the driver refuses a module, and 2 for
// other trouble.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

enum { BINDINGS = 3, BUFFER_WORDS = 4096, WORKGROUPS = 64, PRINTED_WORDS = 64, MAX_DEVICES = 16 };
enum { EXIT_REFUSED = 1, EXIT_TROUBLE = 2 };

typedef struct {
  VkPhysicalDevice physical;
  VkDevice device;
  VkQueue queue;
  VkBuffer buffer;
  uint32_t *words; // The buffer, mapped.
  VkPipelineLayout layout;
  VkDescriptorSet descriptors;
  VkCommandBuffer commands;
} Runner;

static _Noreturn void fail(int status, const char *what, const char *why) {
  fprintf(stderr, "run_compute: %s: %s\n", what, why);
  exit(status);
}

#define MUST(call) ((call) >= VK_SUCCESS ? (void)0 : fail(EXIT_TROUBLE, #call, "failed"))

static VkPhysicalDevice choose_device(void) {
  VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                   .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                               .pApplicationInfo = &application};
  VkInstance instance;
  VkPhysicalDevice devices[MAX_DEVICES];
  uint32_t count = MAX_DEVICES;
  if (vkCreateInstance(&info, NULL, &instance) < 0 ||
      vkEnumeratePhysicalDevices(instance, &count, devices) < 0 || count == 0)
    fail(EXIT_TROUBLE, "no Vulkan device", "install lavapipe (mesa-vulkan-drivers)");
  for (uint32_t i = 0; i < count; i++) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(devices[i], &properties);
    if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) return devices[i];
  }
  return devices[0];
}

static uint32_t compute_family(VkPhysicalDevice physical) {
  VkQueueFamilyProperties families[16];
  uint32_t count = sizeof families / sizeof *families;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
  for (uint32_t i = 0; i < count; i++)
    if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) return i;
  fail(EXIT_TROUBLE, "the device", "no compute queue");
}

// Opens the device with every core feature that it has, and makes one command buffer.
static void open_device(Runner *runner) {
  VkPhysicalDeviceVulkan12Features features12 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features features11 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &features12};
  VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                        .pNext = &features11};
  vkGetPhysicalDeviceFeatures2(runner->physical, &features);

  uint32_t family = compute_family(runner->physical);
  VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                   .queueFamilyIndex = family,
                                   .queueCount = 1,
                                   .pQueuePriorities = &(float){1}};
  VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
  MUST(vkCreateDevice(runner->physical, &device, NULL, &runner->device));
  vkGetDeviceQueue(runner->device, family, 0, &runner->queue);

  VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                  .queueFamilyIndex = family};
  VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandBufferCount = 1};
  MUST(vkCreateCommandPool(runner->device, &pool, NULL, &commands.commandPool));
  MUST(vkAllocateCommandBuffers(runner->device, &commands, &runner->commands));
}

static uint32_t host_memory_type(VkPhysicalDevice physical, uint32_t allowed_types) {
  const VkFlags host = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
    if ((allowed_types >> i & 1) && (memory.memoryTypes[i].propertyFlags & host) == host) return i;
  fail(EXIT_TROUBLE, "the device", "no host-visible memory");
}

static void create_buffer(Runner *runner) {
  VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = BUFFER_WORDS * sizeof(uint32_t),
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  MUST(vkCreateBuffer(runner->device, &buffer, NULL, &runner->buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(runner->device, runner->buffer, &needs);
  VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .allocationSize = needs.size};
  allocation.memoryTypeIndex = host_memory_type(runner->physical, needs.memoryTypeBits);
  VkDeviceMemory memory;
  MUST(vkAllocateMemory(runner->device, &allocation, NULL, &memory));
  MUST(vkBindBufferMemory(runner->device, runner->buffer, memory, 0));
  void *mapped;
  MUST(vkMapMemory(runner->device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  runner->words = mapped;
}

static VkDescriptorSetLayout create_layouts(Runner *runner) {
  VkDescriptorSetLayoutBinding bindings[BINDINGS];
  for (uint32_t i = 0; i < BINDINGS; i++)
    bindings[i] =
        (VkDescriptorSetLayoutBinding){.binding = i,
                                       .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                       .descriptorCount = 1,
                                       .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
  VkDescriptorSetLayoutCreateInfo set = {.sType =
                                             VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                         .bindingCount = BINDINGS,
                                         .pBindings = bindings};
  VkDescriptorSetLayout set_layout;
  MUST(vkCreateDescriptorSetLayout(runner->device, &set, NULL, &set_layout));
  VkPipelineLayoutCreateInfo pipeline = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &set_layout};
  MUST(vkCreatePipelineLayout(runner->device, &pipeline, NULL, &runner->layout));
  return set_layout;
}

static void bind_buffer(Runner *runner, VkDescriptorSetLayout set_layout) {
  VkDescriptorPoolSize size = {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                               .descriptorCount = BINDINGS};
  VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                     .maxSets = 1,
                                     .poolSizeCount = 1,
                                     .pPoolSizes = &size};
  VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                     .descriptorSetCount = 1,
                                     .pSetLayouts = &set_layout};
  MUST(vkCreateDescriptorPool(runner->device, &pool, NULL, &set.descriptorPool));
  MUST(vkAllocateDescriptorSets(runner->device, &set, &runner->descriptors));
  VkDescriptorBufferInfo range = {.buffer = runner->buffer, .range = VK_WHOLE_SIZE};
  VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                .dstSet = runner->descriptors,
                                .descriptorCount = 1,
                                .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                .pBufferInfo = &range};
  for (; write.dstBinding < BINDINGS; write.dstBinding++)
    vkUpdateDescriptorSets(runner->device, 1, &write, 0, NULL);
}

static uint32_t *read_module(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
  uint32_t *code = length > 0 ? malloc((size_t)length) : NULL;
  *size = (size_t)length;
  if (!code || fseek(file, 0, SEEK_SET) != 0 || fread(code, 1, *size, file) != *size)
    fail(EXIT_TROUBLE, path, "cannot be read");
  fclose(file);
  return code;
}

static VkPipeline compile(const Runner *runner, const char *path) {
  VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
  uint32_t *code = read_module(path, &module.codeSize);
  module.pCode = code;
  VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = "main"},
      .layout = runner->layout};
  VkPipeline pipeline;
  if (vkCreateShaderModule(runner->device, &module, NULL, &info.stage.module) < 0 ||
      vkCreateComputePipelines(runner->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline) < 0)
    fail(EXIT_REFUSED, path, "the driver refuses the module");
  vkDestroyShaderModule(runner->device, info.stage.module, NULL);
  free(code);
  return pipeline;
}

static void dispatch(const Runner *runner, VkPipeline pipeline) {
  VkCommandBuffer commands = runner->commands;
  VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  MUST(vkBeginCommandBuffer(commands, &begin));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, runner->layout, 0, 1,
                          &runner->descriptors, 0, NULL);
  vkCmdDispatch(commands, WORKGROUPS, 1, 1);
  VkMemoryBarrier to_host = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                             .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                             .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                       0, 1, &to_host, 0, NULL, 0, NULL);
  MUST(vkEndCommandBuffer(commands));
  VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
  MUST(vkQueueSubmit(runner->queue, 1, &submit, VK_NULL_HANDLE));
  MUST(vkQueueWaitIdle(runner->queue));
}

static void run_module(const Runner *runner, const char *path) {
  VkPipeline pipeline = compile(runner, path);
  for (uint32_t i = 0; i < BUFFER_WORDS; i++) runner->words[i] = i;
  dispatch(runner, pipeline);
  for (int i = 0; i < PRINTED_WORDS; i++)
    printf("%u%c", runner->words[i], i + 1 < PRINTED_WORDS ? ' ' : '\n');
  fflush(stdout); // The next module may crash the driver.
  vkDestroyPipeline(runner->device, pipeline, NULL);
}

int main(int argc, char **argv) {
  if (argc < 2) fail(EXIT_TROUBLE, "usage", "run_compute MODULE.spv...");
  Runner runner = {.physical = choose_device()};
  open_device(&runner);
  create_buffer(&runner);
  bind_buffer(&runner, create_layouts(&runner));
  for (int i = 1; i < argc; i++) run_module(&runner, argv[i]);
  return 0;
}
