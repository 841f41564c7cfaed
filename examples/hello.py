import pygame

from settext.pygame import DialogueBox

screen, clock = pygame.display.set_mode((960, 540)), pygame.Clock()
box = DialogueBox("|tail,Mira|Hello, |wavy|traveller|wavy|!|next|Press Left to read that again.")
while box.active and not pygame.event.get(pygame.QUIT):
    box.handle_events(pygame.event.get(exclude=pygame.QUIT))
    box.update(clock.tick(60) / 1000)
    screen.fill("darkseagreen")
    box.draw(screen)
    pygame.display.flip()
