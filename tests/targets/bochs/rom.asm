; A 64 KiB BIOS for Bochs. It enters long mode with AVX-512 on, reads the disk to IMAGE, makes the calls that
; the image lists, writes the image back and powers off. avx512.cpp makes the image.
IMAGE equ 0x100000              ; u64 sectors, u64 calls, u64 address of the calls
TABLES equ 0x1000               ; three levels of page tables
IDT equ 0x4000
NEXT_CALL equ 0x5000
STACK equ 0x90000
RETURNED equ 0x100              ; a call is u64 function, u64 argument, u64 outcome: this, or 0x200 + exception

org 0xF0000
bits 16
  cli
  in al, 0x92                   ; the A20 gate
  or al, 2
  out 0x92, al
  o32 lgdt [cs:gdtr - $$]
  mov eax, 0x11                 ; protected mode, with the caches on
  mov cr0, eax
  jmp dword 8:protected_mode

bits 32
protected_mode:
  mov ax, 16
  mov ds, ax
  mov es, ax
  mov ss, ax
  mov edi, TABLES               ; map the first GiB to itself in 2 MiB pages
  xor eax, eax
  mov ecx, 0x1000
  rep stosd
  mov dword [TABLES], TABLES + 0x1003
  mov dword [TABLES + 0x1000], TABLES + 0x2003
  mov edi, TABLES + 0x2000
  mov eax, 0x83
.page:
  mov [edi], eax
  add eax, 0x200000
  add edi, 8
  cmp edi, TABLES + 0x3000
  jb .page
  mov eax, TABLES
  mov cr3, eax
  mov eax, 0x40620              ; PAE, OSFXSR, OSXMMEXCPT, OSXSAVE
  mov cr4, eax
  mov ecx, 0xC0000080           ; EFER.LME
  rdmsr
  or eax, 0x100
  wrmsr
  mov eax, 0x80000023           ; PG, NE, MP, PE
  mov cr0, eax
  jmp 24:long_mode

bits 64
long_mode:
  mov esp, STACK
  mov edi, IDT
  mov ebx, handlers
.gate:
  mov [rdi], bx
  mov dword [rdi + 2], 0x8E000018
  mov word [rdi + 6], 0xF
  add ebx, 16
  add edi, 16
  cmp edi, IDT + 32 * 16
  jb .gate
  lidt [idtr]
  mov eax, 0xE7                 ; x87, SSE, AVX and the three parts of AVX-512
  xor edx, edx
  xor ecx, ecx
  xsetbv

  mov edi, IMAGE
  xor ebx, ebx
.read:
  mov al, 0x20
  call start_sector
  rep insd
  cmp ebx, [IMAGE]
  jb .read
  mov rax, [IMAGE + 16]
  mov [NEXT_CALL], rax

next_call:
  mov esp, STACK
  dec qword [IMAGE + 8]
  js write_back
  mov rbx, [NEXT_CALL]
  mov rdi, [rbx + 8]
  call [rbx]
  mov eax, RETURNED
record_outcome:
  mov rbx, [NEXT_CALL]
  mov [rbx + 16], rax
  add qword [NEXT_CALL], 24
  jmp next_call

write_back:
  mov esi, IMAGE
  xor ebx, ebx
.write:
  mov al, 0x30
  call start_sector
  rep outsd
  cmp ebx, [IMAGE]
  jb .write
  mov esi, shutdown
  mov ecx, 8
  mov dx, 0x8900
  rep outsb
  hlt

; Gives ATA command al for sector ebx, and moves ebx on. Leaves dx and ecx ready for the transfer.
start_sector:
  push rax
  mov dx, 0x1F2
  mov al, 1
  out dx, al
  mov eax, ebx
  or eax, 0xE0000000
  mov ecx, 4
.address:
  inc edx
  out dx, al
  shr eax, 8
  loop .address
  inc edx
  pop rax
  out dx, al
.busy:
  in al, dx
  and al, 0x88
  cmp al, 8
  jne .busy
  inc ebx
  mov dx, 0x1F0
  mov ecx, 128
  ret

align 16
handlers:
%assign exception 0
%rep 32
  mov eax, 0x200 + exception
  jmp record_outcome
  align 16
%assign exception exception + 1
%endrep

shutdown: db "Shutdown"
align 8
gdt: dq 0, 0x00CF9B000000FFFF, 0x00CF93000000FFFF, 0x00AF9B000000FFFF
gdtr:
  dw 31
  dd gdt
idtr:
  dw 32 * 16 - 1
  dq IDT

times 0xFFF0 - ($ - $$) db 0xFF
bits 16
  jmp 0xF000:0                  ; the reset vector
times 0x10000 - ($ - $$) db 0xFF
